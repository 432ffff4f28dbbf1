"""One word is one word, function words go, and what is not the author's is left out."""

import chronosage
import pytest
from support import CASES, read, run, save

ENGLISH = "The war has ended and the men who were in the army will die at home with their families"
GERMAN = "Die Schiffe sind nicht mehr in dem Hafen und sie kommen erst mit dem Frühling"


def fitted(texts, **options):
    return read(texts, chronosage.LDA, **options)


def language(model):
    return next(line for line in model.summary_ if line.startswith("Language")).split(": ")[1].split(" (")[0]


@pytest.mark.parametrize(
    ("texts", "name", "dropped"),
    [
        (CASES / "korean.csv", "Korean", "그리고"),
        (
            ["Python Django React AWS Lambda Docker Kubernetes を使って API server を開発しました。これは便利です"] * 9,
            "Japanese",
            "これ",
        ),
        (["Бродови су били у луци и они ће се вратити када дође пролеће, што је за град важно"] * 9, "Serbian", "када"),
        (["我們的政府決定了今年的預算，這個政策對於經濟與社會來說是重要的，因為他們還沒有準備"] * 9, "Chinese", "我們"),
        (
            ["Brodovi su bili u luci pre zime i oni će se vratiti posle, kada dođe proleće, što je za grad uvek važno"]
            * 9,
            "Serbian",
            "kada",
        ),
        (CASES / "two-languages.csv", "English, German", "dem"),
        (["Les navires sont dans le port et ils partent avec la marée"] * 9 + [GERMAN] * 2, "French, German", "und"),
    ],
)
def test_languages_are_identified(texts, name, dropped):
    model = fitted(texts)
    assert language(model) == name
    assert not {dropped, "the", "les"} & set(model.vocabulary_)


def test_a_language_without_a_list_is_not_given_anothers_name():
    macedonian = "Бродовите беа во пристаништето и тие ќе се вратат кога ќе дојде пролетта, што е важно за градот"
    assert language(fitted([macedonian] * 9)).startswith("not identified")


def test_a_little_german_takes_no_english_words():
    model = fitted([ENGLISH] * 90 + [GERMAN] * 10, keep_copies=True)
    assert {"war", "die"} <= set(model.vocabulary_)
    assert not {"und", "nicht", "the"} & set(model.vocabulary_)
    assert language(fitted([ENGLISH], language=["de", "english"])) == "German, English"


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        (CASES / "greek.csv", "λιμάνι πλοίο ναύτες πόλη μιλούν εμπόρους δρόμους"),
        (CASES / "turkish.csv", "ırmak ankara şehir yol"),
        (CASES / "arabic.csv", "السفينة الميناء وصلت الصباح الرصيف"),
        (CASES / "line-end-hyphens.csv", "government committee met"),
        (CASES / "tweet-links.csv", "ferry delayed"),
        (["Orașul și oraşul şi portul sunt în țară și în ţară, dar nu pentru noi"] * 3, "oraşul portul ţară"),
        (['צה"ל של צה״ל על שלום עם שָׁלוֹם'], 'צה"ל שלום'),
        (["น้ำท่วม ทำงาน"], "น้ำ ท่วม ทำงาน"),
        (["Co-operation and cooperation, cooperation to-day, by e-mail or email or email"], "cooperation to-day email"),
        (["SINIR ve sınır ile SİNİR ve sinir bu bir şey için çok daha iyi değil"] * 3, "sınır sinir iyi"),
        (["COVID ve covid ile IMF bu bir şey için çok daha az değil"] * 3, "covid imf"),
    ],
)
def test_spellings_are_one_word_and_function_words_go(texts, words):
    assert sorted(fitted(texts).vocabulary_) == sorted(words.split())


def test_lists_and_queries_are_folded_as_text_is():
    texts = ["ΛΙΜΑΝΙ λιμάνι πλοίο co-operation U.S. ferry"]
    assert set(fitted(texts, stop_words=["Λιμάνι", "COOPERATION", "u.s."]).vocabulary_) == {"πλοίο", "ferry"}
    assert fitted(texts).word("ΠΛΟΙΟ", "Cooperation").word.tolist() == ["πλοίο", "co-operation"]
    assert read(CASES / "turkish.csv").word("IRMAK", "Ankara'ya").word.unique().tolist() == ["ırmak", "ankara"]


def test_notices_and_addresses_are_left_out_and_counted():
    model = read(CASES / "notices.csv")
    assert not {"abstract", "available", "example", "press", "ltd", "rights", "reserved"} & set(model.vocabulary_)
    lines = (CASES / "notices.csv").read_text(encoding="utf-8").splitlines()
    assert model.info()["notices"] == sum("©" in line or "[No" in line for line in lines)
    assert "Left out: 2 addresses; 2 notices" in run("fit", CASES / "tweet-links.csv", "--dry-run").stdout


def test_words_can_be_added_to_the_stop_list(tmp_path):
    path, more = save(tmp_path, "t.csv", f"text\n{ENGLISH}\n"), save(tmp_path, "more.txt", "Army\n")
    run(
        "fit", path, "--model", "lda", "--extra-stop-words", "war,MEN", "--extra-stop-words", more, "-o", tmp_path / "m"
    )
    expected = {"ended", "die", "home", "families"}
    assert set(chronosage.load(tmp_path / "m").vocabulary_) == expected
    assert set(fitted(path, extra_stop_words=["war", "MEN", "army"]).vocabulary_) == expected
    assert "mroe.txt" in run("fit", path, "--extra-stop-words", "mroe.txt", "--dry-run", status=1).stderr
