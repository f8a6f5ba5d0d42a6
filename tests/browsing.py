"""Headless Firefox for the tests of pages. All that it would send anywhere goes to a server of ours on loopback."""

import os
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

ENVIRONMENT = Path(sys.base_prefix)
PATIENCE = 60  # seconds

# Firefox's own background connections, beyond those that geckodriver turns off.
QUIET = {
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.remote.enabled": False,
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}
# Runs before a page's own scripts.
RECORD_FAULTS = """() => {
  window.faults = [];
  addEventListener("error", (event) => faults.push(`error: ${event.message}`));
  addEventListener("unhandledrejection", (event) => faults.push(`rejection: ${event.reason}`));
  addEventListener("securitypolicyviolation", (event) => faults.push(`blocked: ${event.blockedURI}`));
  console.error = console.warn = (...words) => faults.push(`console: ${words.join(" ")}`);
}"""


class Refusal(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.send_error(403)

    do_POST = do_CONNECT = do_GET

    def log_message(self, *arguments):
        pass


@contextmanager
def recording_proxy():
    """A proxy that passes nothing on, and lists in `requests` what it was asked for."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Refusal) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@contextmanager
def firefox(proxy, folder, servers=()):
    """A browser that keeps its profile and its downloads in `folder`. It can reach `servers`, each as HOST:PORT."""
    options = webdriver.FirefoxOptions()
    options.binary_location = str(ENVIRONMENT / "bin/FirefoxApp/firefox")
    options.add_argument("-headless")
    options.enable_bidi = True
    preferences = QUIET | {"browser.download.folderList": 2, "browser.download.dir": str(folder)}
    preferences |= {"network.proxy.type": 1, "network.proxy.allow_hijacking_localhost": True}
    preferences["network.proxy.failover_direct"] = False
    preferences["network.proxy.no_proxies_on"] = ",".join(servers)
    for scheme in ("http", "ssl"):
        preferences |= {f"network.proxy.{scheme}": "127.0.0.1", f"network.proxy.{scheme}_port": proxy.server_port}
    for name, value in preferences.items():
        options.set_preference(name, value)
    # conda-forge's Firefox does not look for GTK in its environment by itself.
    variables = os.environ | {"LD_LIBRARY_PATH": str(ENVIRONMENT / "lib"), "HOME": str(folder)}
    variables["MOZ_REMOTE_SETTINGS_DEVTOOLS"] = "1"  # without it, a release ignores services.settings.server
    # Given the driver's path, selenium never runs its manager, which would download things and report statistics.
    service = webdriver.FirefoxService(str(ENVIRONMENT / "bin/geckodriver"), env=variables)
    with webdriver.Firefox(options, service) as browser:
        browser.script.add_preload_script(RECORD_FAULTS)
        yield browser


def open_page(browser, path, width=1366, height=768):
    browser.browsing_context.set_viewport(
        context=browser.current_window_handle, viewport={"width": width, "height": height}
    )
    browser.get(Path(path).resolve().as_uri())
    wait_for(browser, lambda: browser.find_elements(By.CSS_SELECTOR, "body.ready") or faults(browser))
    assert not faults(browser), faults(browser)
    after_painting(browser)


def faults(browser):
    """The page's script errors and warnings, and the requests that its own policy blocked."""
    return browser.execute_script("return window.faults")


def wait_for(browser, condition):
    return WebDriverWait(browser, PATIENCE, poll_frequency=0.05).until(lambda _: condition())


def after_painting(browser):
    browser.execute_async_script(
        "requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(arguments[0], 50)))"
    )
