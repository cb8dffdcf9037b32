import dif_widgets as dw
from dif_widgets.data.responses import fingerprint
from tests import samples


def responses_of(items, data):
    return dw.ItemScreen(items=items, group="gender", focal=2).fit(data).outcome.responses


def test_the_fingerprint_follows_the_data_and_not_the_order_of_choosing():
    data = samples.neuroticism().head(400)
    first, second = responses_of(["N1", "N2", "N3"], data), responses_of(["N3", "N1", "N2"], data)
    swapped = responses_of(["N1", "N2", "N3"], data.assign(N1=data["N2"], N2=data["N1"]))
    assert first.fingerprint == second.fingerprint != swapped.fingerprint

    kept_by_release_0_2 = fingerprint(list(second.columns.values()))
    assert kept_by_release_0_2 != second.fingerprint
    assert second.has_fingerprint(kept_by_release_0_2)
    assert not swapped.has_fingerprint(kept_by_release_0_2)
