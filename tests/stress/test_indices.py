import pytest

from edge.stress import indices


def test_vapour_pressures_match_published_values():
    assert indices.saturation_kpa(25) == pytest.approx(3.168, abs=0.001)
    assert indices.vpd_kpa(25, 60) == pytest.approx(1.267, abs=0.001)
    assert indices.vpd_kpa(39, 40) == pytest.approx(4.195, abs=0.002)


@pytest.mark.parametrize(("air", "humidity"), [(18, 85), (25, 60), (39, 40), (30, 100)])
def test_the_span_solves_the_psychrometer_equation(air, humidity):
    span = indices.evaporative_span_c(air, humidity)
    vapour = indices.saturation_kpa(air - span) - indices.PSYCHROMETRIC_KPA_PER_C * span
    assert vapour == pytest.approx(indices.saturation_kpa(air) * humidity / 100, abs=0.02)


def test_ig_is_bounded():
    assert indices.conductance_index(0.25) == 3
    assert indices.conductance_index(1.2) == 0
    assert indices.conductance_index(0) is None
