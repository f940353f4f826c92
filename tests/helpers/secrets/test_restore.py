import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.base.errors import UserError
from helpers.secrets.redactor import MASK, Redactor
from helpers.secrets.restore import restore_masked

REDACTOR = Redactor([("password", "Hunter22"), ("password", "Hunter33")])


def card(number):
    return {"type": "iframe", "title": f"Camera {number}", "url": f"http://me:pw{number}@cam/"}


def edited(stored, edit):
    """What is saved when `edit` is made to the masked copy, and what it should be."""
    shown, wanted = REDACTOR.mask_data(stored), copy.deepcopy(stored)
    assert MASK in str(shown)
    edit(shown)
    edit(wanted)
    return restore_masked(shown, stored, REDACTOR), wanted


@given(st.lists(st.integers(0, 5), unique=True), st.integers(0, 5))
def test_each_card_keeps_its_own_secret_when_cards_move_and_go(order, renamed):
    def edit(board):
        cards = board["views"][0]["cards"]
        cards[renamed]["aspect_ratio"] = "16:9"
        board["views"] = [{"cards": []}, {"cards": [{"type": "map"}, *(cards[n] for n in order)]}]

    saved, wanted = edited({"views": [{"cards": list(map(card, range(6)))}]}, edit)
    assert saved == wanted


def test_numbers_lists_and_texts_that_were_edited_round_the_marker_come_back():
    stored = {"code": 4711, "network_key": [*range(16)], "message": "a Hunter22, then Hunter33."}
    saved, wanted = edited(stored, lambda item: item.update(message=item["message"] + " More."))
    assert saved == wanted


def test_it_refuses_rather_than_guess():
    twins = [{"password": "first"}, {"password": "second"}]
    assert restore_masked(REDACTOR.mask_data(twins), twins, REDACTOR) == twins
    with pytest.raises(UserError, match=r"at 0\.password could stand for several"):
        restore_masked([{"password": MASK}], twins, REDACTOR)
    for moved in ({"message": MASK}, {"password": f"x{MASK}"}, {MASK: 1}):
        with pytest.raises(UserError, match="stands for nothing"):
            restore_masked(moved, twins[0], REDACTOR)
