import pytest

from edge.core.errors import InputError
from training.classes import ordered_classes


@pytest.mark.parametrize(
    ("names", "given", "expected"),
    [
        ("D B A C", None, "A=none B=mild C=moderate D=severe"),
        ("A D", None, "A=none D=severe"),
        ("mild none", None, "none=none mild=mild"),
        ("dry wet half", " Wet, half ,dry,", "wet=none half=moderate dry=severe"),
        ("dry wet half", "wet,half = Mild,dry=moderate", "wet=none half=mild dry=moderate"),
        ("0 1 2 3 4", "0,1,2,3,4", "0=none 1=mild 2=moderate 3=severe 4=severe"),
    ],
)
def test_each_class_gets_a_stress_word(names, given, expected):
    classes = ordered_classes(names.split(), given)
    assert " ".join(f"{each.label}={each.stress}" for each in classes) == expected


@pytest.mark.parametrize(
    ("names", "given", "message"),
    [
        ("0 1 2", None, "--classes"),
        ("wet dry", "wet,dry=bad", "'bad' is not one of"),
        ("mild severe", None, "needs a class with no stress"),
        ("a b c", "a,b=severe,c=mild", "least to most stressed"),
        ("1 2 3 4 5 6 7 8 9", "1,2,3,4,5,6,7,8,9", "9 classes"),
    ],
)
def test_what_is_unclear_is_refused(names, given, message):
    with pytest.raises(InputError, match=message):
        ordered_classes(names.split(), given)
