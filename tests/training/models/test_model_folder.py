from wakelamp.lamp import model
from wakelamp_training.models import model_folder


def test_the_shipped_card_is_that_of_the_shipped_model():
    card = (model.SHIPPED / model_folder.CARD_FILE).read_text(encoding="utf-8")
    assert card == model_folder.card(model.load().description)


def test_the_shipped_model_has_only_data_that_may_be_sold():
    licences = [credit.licence for credit in model.load().description.credits]
    assert licences
    assert not [one for one in licences if "NC" in one or "SA" in one or "unknown" in one]


def test_a_phrase_stays_text_in_the_card():
    description = model.load().description
    phrase = description.phrases[0].model_copy(update={"text": "a|b <i>"})
    card = model_folder.card(description.model_copy(update={"phrases": [phrase]}))
    assert r"| a\|b \<i\> |" in card
