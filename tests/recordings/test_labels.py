import contextlib
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.core.errors import InputError
from edge.recordings.labels import Label, class_order, read_labels
from edge.recordings.shots import Shot


def labels(folder, text):
    (folder / "labels.csv").write_bytes(text.encode())
    return read_labels(folder)


@pytest.mark.parametrize(
    "text",
    [
        "plant,label,from\n01,A,\n02,D,2026-09-23\n",
        "\ufeffPlant ID; Label ;From;Notes\r\n01;a;;\r\n;;;\r\n 02 ;D;23.09.2026;moved, twice\r\n",
        'Autumn trial\n\nfrom\tlabel\tplant\n\tA\t01\n"9/23/26"\tD\t02\n# the end\n',
        "plant,label,from\r01,A\r02,D,2026-09-23 00:00:00\r02,D,23 Sep 2026",
    ],
)
def test_labels_as_people_save_them(tmp_path, text):
    assert labels(tmp_path, text).by_plant == {
        "01": Label("A"),
        "02": Label("D", date(2026, 9, 23)),
    }


def test_labels_by_file(tmp_path):
    read = labels(tmp_path, "file,label,group\nday\\a.jpg,0,g1\nb.jpg,4,\n")

    def of(name):
        return read.of("any", Shot("any", datetime(2026, 1, 1), tmp_path, name, None, "name"))

    assert (of("day/a.jpg"), of("day/b.jpg")) == (Label("0", group="g1"), Label("4"))
    assert of("other/a.jpg") is None


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("A01,A\n", "no header"),
        ("plant,from\nA01,2026-01-01\n", "lacks a column"),
        ("plant,label\n", "no rows"),
        ("plant,label\nA01,\n", "line 2: the label is empty"),
        ("plant,label\nA01,A\n\nA01,B\n", "line 4: 'A01' already"),
        ("plant,label\nA01,very,dry\n", "line 2: it has more cells"),
        ("plant,label,from\nA01,A,03/04/2026\n", "line 2: '03/04/2026' can be read more"),
        ("plant,label,from\nA01,A,soon\n", "line 2: 'soon' is not a date"),
        ('plant,label\nA01,"A\nA02,B\n', "quote"),
    ],
)
def test_errors_name_the_line_and_the_remedy(tmp_path, text, why):
    with pytest.raises(InputError, match=why):
        labels(tmp_path, text)


def test_the_order_of_classes_is_known_or_given():
    assert class_order({"D", "A"}) == ["A", "D"]
    assert class_order(["severe", "mild", "none"]) == ["none", "mild", "severe"]
    assert class_order({"dry", "wet"}, ["Wet", "dry"]) == ["wet", "dry"]
    for names, order in [({"0", "1"}, None), ({"A", "E"}, None), ({"dry", "wet"}, ["dry"])]:
        with pytest.raises(InputError, match="--classes"):
            class_order(names, order)


@given(st.text('AB1,;"\n\r\0/-20', max_size=40))
def test_any_text_gives_labels_or_a_message(tmp_path_factory, text):
    with contextlib.suppress(InputError):
        assert all(labels(tmp_path_factory.getbasetemp(), "plant,label,from\n" + text).names)


def test_the_real_soybean_labels(shared_data):
    read = read_labels(shared_data / "soybean-wilting")
    assert len(read.by_file) == 1024 and read.names == set("01234")
