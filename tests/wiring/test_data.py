import gzip
import pickle
import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.sparse import csr_array

from netfray import InputError
from netfray.wiring.data.graphs import read_graph
from netfray.wiring.data.options import BUILT_IN
from netfray.wiring.data.samples import read_samples, stratified_order
from netfray.wiring.data.series import Series, read_series

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(RNG.normal(size=(24, 2)).round(2), columns=["width", "height"]).assign(label=["NA", "ünï"] * 12)
CLEAN = FRAME.to_csv(index=False)
IMAGES, LABELS = RNG.integers(256, size=(12, 32, 32, 3), dtype=np.uint8), np.arange(12, dtype=np.uint8) // 6


def saved(folder, content, name="data.csv"):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


@pytest.mark.parametrize(
    ("content", "name", "options"),
    [
        (CLEAN, "a.csv", {}),
        ("\ufeff" + CLEAN.replace("\n", "\r\n") + "\r\n,,\r\n", "A.CSV", {}),
        (FRAME.to_csv(index=False, sep=";", decimal=","), "a.csv", {}),
        (FRAME.to_csv(index=False, sep="\t").encode("utf-16"), "a.txt", {}),
        (CLEAN.encode("cp1252"), "a.csv", {"encoding": "windows-1252"}),
        (gzip.compress(CLEAN.encode()), "a.csv.gz", {}),
        ("Measurements\n\n" + CLEAN.replace(",", " , ").replace("label", "Label"), "a.csv", {}),
        (FRAME.to_csv(), "a.csv", {}),
        (CLEAN.replace("ünï", unicodedata.normalize("NFD", "ünï"), 3), "a.csv", {}),
        (FRAME.to_csv(index=False, header=False), "a.data", {"target": "3"}),
        (FRAME.assign(note="x").to_csv(index=False, quoting=1), "a.csv", {"drop": ["note"]}),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content, name, options):
    samples = read_samples(saved(tmp_path, content, name), **options)
    np.testing.assert_array_equal(samples.inputs, FRAME[["width", "height"]])
    assert samples.classes[samples.labels].tolist() == FRAME.label.tolist()


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (CLEAN + "1,,NA\n", "a.csv", "line 26 .* no value for 'height'"),
        (CLEAN + "1,2,\n", "a.csv", "line 26 .* no value for 'label'"),
        (CLEAN + "1,tall,NA\n", "a.csv", "line 26 .* no plain number for 'height'"),
        (CLEAN + '1,"1,200",NA\n', "a.csv", "line 26 .* thousands"),
        (CLEAN + "1,2,NA,4\n", "a.csv", "line 26 .* more than"),
        (CLEAN.replace("label", "kind"), "a.csv", "set `target` to one of the columns .width, height, kind"),
        (CLEAN.replace("ünï", "NA"), "a.csv", "24 rows in 1 classes"),
        ("", "a.csv", "empty"),
        (pickle.dumps([1]), "a.npz", "not an npz archive"),
        (b"1", "train-images-idx3-ubyte", "name the folder"),
    ],
)
def test_a_fault_is_named_with_its_file(tmp_path, content, name, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read_samples(saved(tmp_path, content, name))


@pytest.mark.parametrize(("cell", "decimal"), [('1,"12,345.5",', "."), ("1;12.345,5;", ","), ("1;12.345;", ",")])
def test_marks_of_thousands_are_read_once_the_decimal_mark_is_named(tmp_path, cell, decimal):
    path = saved(tmp_path, "a,b,label\n".replace(",", cell[1]) + f"{cell}x\n{cell}y\n" * 6)
    with pytest.raises(InputError, match="set `decimal`"):
        read_samples(path)
    assert read_samples(path, decimal=decimal).inputs[0, 1] == pytest.approx(12345, abs=0.5)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_a_table_may_be_a_workbook_or_a_parquet_file(tmp_path, suffix):
    write = FRAME.to_excel if suffix == "xlsx" else FRAME.to_parquet
    write(tmp_path / f"a.{suffix}", index=False)
    samples = read_samples(tmp_path / f"a.{suffix}")
    np.testing.assert_array_equal(samples.inputs, FRAME[["width", "height"]])
    assert samples.classes[samples.labels].tolist() == FRAME.label.tolist()


@pytest.mark.parametrize("header", ["width,height,label", "0,1,label"])
def test_a_class_that_is_called_target_is_no_header(tmp_path, header):
    rows = FRAME.assign(label=["other", "target"] * 12).to_csv(index=False, header=False)
    samples = read_samples(saved(tmp_path, f"{header}\n{rows}"))
    np.testing.assert_array_equal(samples.inputs, FRAME[["width", "height"]])


def as_archive(folder):
    np.savez(folder / "a.npz", X_train=IMAGES, y_train=LABELS, X_test=IMAGES[:4], y_test=LABELS[:4])
    return folder / "a.npz"


def as_pictures(folder):
    for part, count in (("Train", 12), ("val", 4)):
        for index in range(count):
            Image.fromarray(IMAGES[index]).save(saved(folder, "", f"{part}/{LABELS[index]}/{index:02}.PNG"))
        for name in (".DS_Store", "0/._00.PNG", "0/Thumbs.db", "notes.txt"):
            saved(folder, "x", f"{part}/{name}")
    return folder


def as_cifar(folder):
    records = np.column_stack([LABELS, IMAGES.transpose(0, 3, 1, 2).reshape(12, -1)])
    for name, rows in {"data_batch_1": records[:5], "data_batch_2": records[5:], "test_batch": records[:4]}.items():
        saved(folder, rows.tobytes(), f"cifar/{name}.bin")
    return folder


def as_mnist(folder):
    for part, count in (("train", 12), ("t10k", 4)):
        for kind, values in (("images-idx3", IMAGES[:count, :, :, 0]), ("labels-idx1", LABELS[:count])):
            head = bytes([0, 0, 8, values.ndim]) + np.array(values.shape, ">u4").tobytes()
            saved(folder, gzip.compress(head + values.tobytes()), f"{part}-{kind}-ubyte.gz")
    return folder


@pytest.mark.parametrize("save", [as_archive, as_pictures, as_cifar, as_mnist])
def test_images_read_the_same_from_each_format_and_keep_their_test_part(tmp_path, save):
    samples, rows = read_samples(save(tmp_path)), [*range(12), *range(4)]
    np.testing.assert_array_equal(samples.inputs, IMAGES[rows].transpose(0, 3, 1, 2)[:, : 1 if save is as_mnist else 3])
    assert samples.labels.tolist() == LABELS[rows].tolist()
    assert (len(samples.split(0).train), samples.split(0).test_labels.tolist()) == (12, [0] * 4)


def test_faulty_folders_and_archives_are_refused(tmp_path):
    saved(tmp_path, pickle.dumps({}), "python/data_batch_1")
    saved(as_cifar(tmp_path / "cut"), b"123", "cifar/test_batch.bin")
    Image.new("L", (5, 5)).save(as_pictures(tmp_path / "sizes") / "val/0/small.jpg")
    Image.new("L", (32, 32)).save(as_pictures(tmp_path / "unlabelled") / "val/stray.png")
    np.savez(tmp_path / "objects.npz", x=np.array([{}]), y=[1])
    np.savez(tmp_path / "names.npz", images=IMAGES)
    faults = {"python": "binary version", "cut": "damaged", "sizes": "set `side`", "objects.npz": "plain arrays"}
    for name, message in (faults | {"names.npz": "no array 'x', only images", "unlabelled": "stray.png"}).items():
        with pytest.raises(InputError, match=message):
            read_samples(tmp_path / name)
    assert read_samples(tmp_path / "sizes", side=8).inputs.shape == (17, 3, 8, 8)


@given(st.lists(st.integers(1, 60), min_size=1, max_size=5), st.floats(0, 1))
def test_every_start_of_the_order_has_the_classes_shares(counts, share):
    labels = np.repeat(np.arange(len(counts)), counts)
    start = labels[stratified_order(labels, np.random.default_rng(0))][: round(share * len(labels))]
    np.testing.assert_allclose(np.bincount(start, minlength=len(counts)), share * np.array(counts), atol=len(counts))


def test_a_split_shares_no_row_and_is_scaled_by_its_training_part():
    split = read_samples("bundled:breast_cancer", train_rows=50).split(3)
    assert (len(split.train), len(split.test)) == (50, 170)
    assert not set(map(bytes, split.train)) & set(map(bytes, split.test))
    assert (split.train.min(axis=0) == 0).all() and (split.train.max(axis=0) == 1).all() and split.test.max() > 1


def test_the_built_in_data_sets_load():
    readers = {"samples": read_samples, "graph": read_graph, "series": read_series}
    datasets = [readers[kind](name) for name, kind in BUILT_IN.items()]
    sizes = [len(data.values if isinstance(data, Series) else data.labels) for data in datasets]
    assert sizes == [1797, 1797, 569, 178, 1536, 1536, 800, 6000]


def test_each_shifted_digit_is_its_original_at_one_of_nine_places():
    plain, shifted = read_samples("bundled:digits"), read_samples("bundled:shifted_digits")
    windows = np.lib.stride_tricks.sliding_window_view(shifted.inputs[:, 0], (8, 8), axis=(1, 2))
    is_there = (windows == plain.inputs[:, None]).all(axis=(3, 4))
    assert is_there.any(axis=(1, 2)).all() and is_there.sum(axis=0).min() > 150
    assert shifted.inputs.sum() == plain.inputs.sum() and (shifted.labels == plain.labels).all()


def test_a_series_is_sorted_averaged_and_keeps_its_gaps(tmp_path):
    rows = "Date;power;angle\n02.01.2020 02:00;5;0\n02.01.2020 00:00;1,5;350\n02.01.2020 00:30;2,5;10\n"
    options = {"target": "power", "step": "1h", "angles": ["angle"]}
    with pytest.raises(InputError, match=r"line 2 .* set `time_format`"):
        read_series(saved(tmp_path, rows), **options)
    values = read_series(tmp_path / "data.csv", time_format="%d.%m.%Y %H:%M", **options).values
    np.testing.assert_allclose(values, [[2, 0, np.cos(np.radians(10))], [np.nan] * 3, [5, 0, 1]], atol=1e-12)


def test_a_monthly_series_keeps_a_row_per_month(tmp_path):
    months = pd.Series(range(200), pd.date_range("2000", periods=200, freq="MS"), name="sales")
    assert read_series(saved(tmp_path, months.to_csv(index_label="date"))).values.sales.tolist() == list(range(200))


def test_a_graph_reads_the_same_from_an_archive_and_from_two_tables(tmp_path):
    features, edges = FRAME[["width", "height"]].to_numpy(), np.array([[0, 5], [5, 23]])
    sparse = {f"x_{name}": getattr(csr_array(features), name) for name in ("data", "indices", "indptr", "shape")}
    np.savez(tmp_path / "a.npz", **sparse, y=FRAME.label.tolist(), edges=edges, edges_hit=edges[:1])
    nodes = saved(tmp_path, FRAME.rename(index="n{}".format).to_csv(index_label="name"))
    links = saved(tmp_path, "source,target\nn23,n5\nn5,n0\n", "links.csv")
    archive = read_graph(tmp_path / "a.npz")
    for data in (archive, read_graph(nodes, network=links)):
        np.testing.assert_allclose(data.features, features, rtol=1e-6)
        assert (data.net.edges.tolist(), data.labels.tolist()) == (edges.tolist(), [0, 1] * 12)
        assert ((np.array(data.split(0)) >= 0).sum(axis=0) == 1).all()
    assert archive.poisoned["hit"].num_edges == 1
    with pytest.raises(InputError, match="lacks the node 'n99' of the network"):
        read_graph(nodes, network=saved(tmp_path, "source,target\nn99,n5\n", "other.csv"))


def test_a_whole_number_names_one_node_however_it_is_written(tmp_path):
    nodes = FRAME.set_index(np.arange(24.0)[::-1]).to_csv(index_label="name")
    links = saved(tmp_path, "source,target\n23,22\n0,1\n", "links.csv")
    assert read_graph(saved(tmp_path, nodes), network=links).net.edges.tolist() == [[0, 1], [22, 23]]
    with pytest.raises(InputError, match=r"line 26 .* repeats a node"):
        read_graph(saved(tmp_path, nodes + "7,1,1,NA\n"), network=links)
