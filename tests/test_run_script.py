"""`./run`, in a copy of the checkout's top, with stand-ins for the installer or for the channels."""

import json
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# It notes the CUDA version that it was asked for, and makes an environment that holds only a copy of itself.
INSTALLER = """#!/bin/bash
echo "$(basename "$0") ${CONDA_OVERRIDE_CUDA-unset}" >> "$HOME/calls"
while [ "$1" != --prefix ]; do shift; done
mkdir -p "$2/bin" && cp "$0" "$2/bin/micromamba"
"""
# Every channel, `defaults` and conda-forge too, is a folder of the test's server.
CONFIGURATION = """
channel_alias: {server}
channels: [defaults, other]
default_channels: [{server}/anaconda]
create_default_packages: ["other::extra"]
pinned_packages: ["other::pinned"]
override_channels_enabled: false
"""


class Checkout:
    def __init__(self, home):
        self.home, self.folder, self.programs = home, home / "with a space", home / "bin"
        self.folder.mkdir()
        self.programs.mkdir()
        for name in ["run", "environment.yml"]:
            shutil.copy(ROOT / name, self.folder)
        for name in ["bash", "basename", "cat", "cp", "dirname", "mkdir", "rm", "true"]:
            (self.programs / name).symlink_to(shutil.which(name))

    def add_program(self, name, script):
        (self.programs / name).write_text(script)
        (self.programs / name).chmod(0o755)

    def run(self, **variables):
        environment = {"HOME": self.home, "PATH": self.programs, **variables}
        return subprocess.run([self.folder / "run", "true"], env=environment, capture_output=True, text=True)

    def installs(self, **variables):
        """The calls of the stand-in installer that one `./run` makes."""
        (self.home / "calls").write_text("")
        assert (done := self.run(**variables)).returncode == 0, done.stderr
        return (self.home / "calls").read_text().splitlines()


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)


def test_conda_only_fetches_micromamba(checkout):
    checkout.add_program("conda", INSTALLER)
    assert checkout.installs() == ["conda unset", "micromamba unset"]
    assert sorted(path.name for path in checkout.folder.iterdir()) == [".conda", "environment.yml", "run"]
    assert checkout.installs() == []


@pytest.mark.parametrize(("resources", "cuda"), [("(null)\ngpu:a100:4", "12.9"), ("(null)", "unset")])
def test_a_login_node_gets_a_cuda_build_if_its_cluster_has_gpus(checkout, resources, cuda):
    checkout.add_program("micromamba", INSTALLER)
    checkout.add_program("sinfo", f"#!/bin/bash\necho '{resources}'")
    assert checkout.installs() == [f"micromamba {cuda}"]
    assert checkout.installs(CONDA_OVERRIDE_CUDA="") == ["micromamba "]


def test_it_says_so_if_the_channel_has_no_cuda_build(checkout):
    checkout.add_program("micromamba", INSTALLER)
    assert "cannot use a GPU" in checkout.run(CONDA_OVERRIDE_CUDA="12.9").stderr
    torch = 'mkdir "$2/conda-meta" && true > "$2/conda-meta/pytorch-2.10.0-cuda130_mkl_py312.json"'
    checkout.add_program("micromamba", INSTALLER + torch)
    assert "cannot use a GPU" not in checkout.run(CONDA_OVERRIDE_CUDA="13.0").stderr


def test_a_chosen_cuda_version_rebuilds_once_and_is_remembered(checkout):
    checkout.add_program("micromamba", INSTALLER)
    assert checkout.installs() == ["micromamba unset"]
    assert checkout.installs(CONDA_OVERRIDE_CUDA="13.0") == ["micromamba 13.0"]
    assert checkout.installs(CONDA_OVERRIDE_CUDA="13.0") == checkout.installs() == []
    with (checkout.folder / "environment.yml").open("a") as file:
        file.write("# edited\n")
    assert checkout.installs() == ["micromamba 13.0"]


class EmptyChannels(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.channels.add(self.path.strip("/").partition("/")[0])
        if not self.path.endswith("/repodata.json"):
            return self.send_error(404)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"info": {}, "packages": {}, "packages.conda": {}}).encode())

    do_HEAD = do_CONNECT = do_GET

    def log_message(self, *arguments):
        pass


@pytest.mark.parametrize("installer", ["micromamba", "mamba", "conda"])
def test_only_conda_forge_is_asked_whatever_the_configuration_says(checkout, installer):
    if not (program := shutil.which(installer)):
        pytest.skip(f"{installer} is not installed")
    checkout.add_program(installer, f'#!/bin/bash\nexec "{program}" "$@"')
    with ThreadingHTTPServer(("127.0.0.1", 0), EmptyChannels) as server:
        server.channels = set()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        (checkout.home / ".condarc").write_text(CONFIGURATION.format(server=address))
        # As the proxy, the server also notes and refuses what is meant for a real channel.
        done = checkout.run(CONDA_CHANNELS="another", CONDA_PKGS_DIRS=checkout.home / "cache", https_proxy=address)
        server.shutdown()
    assert done.returncode != 0  # since the channels are empty
    assert server.channels == {"conda-forge"}, done.stderr
