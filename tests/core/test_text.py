import unicodedata

import pytest
import Stemmer
from samples import assert_topics_found, shown_words, topic_hits

import unbury
from unbury.core.text.language import named
from unbury.core.text.markup import without_markup
from unbury.core.text.terms import analyse
from unbury.core.text.tokeniser import tokenize
from unbury.core.text.vocabulary import bare


def words(text):
    tokens = tokenize([without_markup(text)])
    return tokens.slices(tokens.folded, range(len(tokens.start)))


def term_count(*spellings, language="english"):
    return len(analyse([unicodedata.normalize("NFC", s) for s in spellings], bare(language)).words)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<p>Hello <em>wor</em>ld</p><p>again</p>", "hello world again"),
        ("<DIV CLASS=box>one</DIV><BR>two", "one two"),
        ("<style>p {color: red}</style><script>track()</script>body<!-- note -->", "body"),
        ('<my-tag>own</my-tag> <img src="a.png" alt="x">', "own"),
        (
            "fish &amp; chips&nbsp;caf&eacute; &#233;t&#xe9; &amp;quot;twice",
            "fish chips cafe ete twice",
        ),
        ("a < b and c > d", "a b and c d"),
        ("if a<b and c>d", "if a b and c d"),
        ("List<String> and Map<K, V> of Vec<T>", "list string and map k v of vec t"),
        ("<b>List<String></b> holds", "list string holds"),
        ("for i<n and x=3 we loop; then stop", "for i n and x 3 we loop then stop"),
        ("Use the <script> tag in vector<path>", "use the script tag in vector path"),
        ("<P>Old<BR><STRONG>style<TD>page", "old style page"),
        ("&lt;div class=&quot;a&quot;&gt;escaped&lt;/div&gt; List&lt;T&gt;", "escaped list t"),
        ('font-family: Arial;">cut <em>short</em> <a href="https:', "cut short"),
        ("<nav><a>Home</a></nav>story<footer>Imprint</footer>", "story"),
        ("https://example.de/über-uns/presse lenta.ru/news/world jürgen@bücher.de ok", "ok"),
        ("[guide](/docs/start.md) ![](images/banner.png)", "guide"),
        ("\x1b[31mERROR\x1b[0m disk", "error disk"),
        ("AT&T R&D x&copy=1", "at t r d x copy 1"),
        (
            "see https://example.com/a?b=c#d or www.example.net, mail ann.lee@example.org!",
            "see or mail",
        ),
        ("shop.example.com sells ASP.NET and node.js", "sells asp net and node js"),
        ("C++ C# F# c mp3 a+b page#top", "c++ c# f# c mp3 a b page top"),
    ],
)
def test_what_is_read(text, expected):
    assert words(text) == expected.split()


@pytest.mark.parametrize(
    ("language", "spellings"),
    [
        ("english", ["café", "CAFE", "cafe\u0301", "Cafés", "ｃａｆｅ"]),
        ("english", ["file", "ﬁle", "fi\u00adle"]),
        ("german", ["Straße", "STRASSE", "Straßen"]),
        ("turkish", ["İstanbul", "istanbul", "ISTANBUL", "i\u0307stanbul"]),
        ("turkish", ["ışık", "IŞIK", "Işık"]),
        ("spanish", ["canción", "CANCION", "canciones"]),
        ("russian", ["ёлка", "Елки"]),
        ("greek", ["λόγος", "ΛΟΓΟΣ"]),
    ],
)
def test_one_word_is_one_term(language, spellings):
    assert term_count(*spellings, language=language) == 1


def test_signs_tell_languages_apart():
    assert term_count("C", "C++", "C#") == 3


@pytest.mark.parametrize("spelling", ["Crème brûlée", "C++", "C#", "mp3", "İstanbul", "Straße"])
def test_a_label_keeps_its_spelling(spelling):
    texts = [f"{spelling}, {word}" for word in ("alpha", "beta", "gamma", "delta")]
    hits = [{"id": text, "text": unicodedata.normalize("NFD", text)} for text in texts]
    assert spelling in [c.label for c in unbury.cluster(hits + topic_hits()).clusters]


def test_markup_and_links_make_no_cluster_and_no_label():
    wrappers = [
        '<div class="teaser"><a href="https://ads.example.com/click">{}</a>&nbsp;&hellip;</div>',
        "<em>{}</em> http://tracker.example.org/campaign/winter sales@shop.example.com",
    ]
    plain = topic_hits()
    marked = [{**hit, "text": wrappers[n % 2].format(hit["text"])} for n, hit in enumerate(plain)]
    assert unbury.cluster(marked).clusters == unbury.cluster(plain).clusters


@pytest.mark.parametrize("language", [a for a in Stemmer.algorithms() if "porter" not in a])
def test_every_snowball_language_is_stemmed(language, monkeypatch):
    asked, real = [], Stemmer.Stemmer
    monkeypatch.setattr(
        Stemmer, "Stemmer", lambda name, size: asked.append(name) or real(name, size)
    )
    assert unbury.cluster(topic_hits(), language=language.title()).language == language
    assert set(asked) == {language}


GERMAN = [
    "Der Hund und die Katze sind nicht in dem Garten",
    "Die Katzen haben mit den Hunden auf der Wiese gespielt",
    "Ein Zug ist heute nicht nach Berlin gefahren, weil die Strecke gesperrt war",
    "Die Züge der Bahn sind auf dieser Strecke oft zu spät",
    "Das ist ein Kuchen, den wir mit Äpfeln und mit Zucker gebacken haben",
    "Wir haben für die Kinder einen Kuchen mit Schokolade und Zucker gemacht",
]
FRENCH = [
    "Le fromage est sur la table dans la cuisine avec le pain",
    "Nous avons mangé du fromage avec des amis dans le jardin",
    "La voiture est dans le garage pour une semaine avec les autres",
    "Il y a une voiture dans la rue qui est pour nous",
]


def test_the_language_is_identified_or_given():
    hits = [{"text": text} for text in GERMAN]
    assert unbury.fit(hits).language == unbury.cluster(hits).language == "german"
    assert named("de") == named("German") == "german"
    with pytest.raises(unbury.InputError, match="Did you mean 'german'"):
        unbury.fit(hits, language="germna")
    with pytest.raises(unbury.InputError, match="fitted on german"):
        unbury.cluster(hits, space=unbury.fit(hits), language="french")


@pytest.mark.parametrize("method", ["topics", "lingo"])
def test_no_stop_word_of_a_mixed_list_is_a_label(method):
    hits = topic_hits(12, joiner=" and the ") + [{"text": text} for text in GERMAN + FRENCH]
    result = unbury.cluster(hits, language="english", method=method)
    stops = "der die das und mit nicht haben ist sind auf le la dans avec est une pour nous"
    labels = [cluster.label.lower().split() for cluster in result.clusters]
    assert not [label for label in labels if set(label) <= set(stops.split())]
    assert {"fromage", "voiture"} <= shown_words(result)


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("french", "de un une à"),
        ("spanish", "de y que del"),
        ("greek", "και να με"),
        ("ukrainian", "і в на"),
        ("serbian", "и да je"),
        ("vietnamese", "và của"),
        ("korean", "했습니다"),
        ("english", "\u200d"),
    ],
)
def test_the_commonest_function_words_are_no_content(language, words):
    assert not analyse([words], bare(language)).content.any()


def test_no_article_is_a_label_even_in_titles_too_short_to_identify():
    titles = ["Das Boot", "Das Experiment", "Los Olvidados", "Los Otros", "LA Story", "LA Nights"]
    result = unbury.cluster([{"text": title} for title in titles], language="english")
    assert [cluster.label for cluster in result.clusters] == ["LA"]


def test_vietnamese_tones_tell_words_apart():
    assert term_count("cá", "CÁ", "cà", "cả", language="vietnamese") == 3


def test_a_ban_holds_for_a_label_that_is_completed_from_pairs():
    hits = (
        topic_hits(topics={"a": "人工智能技术 机器 学习 模型 算法 数据"}, joiner="，")
        + topic_hits()
    )
    assert "人工智能技术" in shown_words(unbury.cluster(hits))
    assert not any(
        "智能技术" in w for w in shown_words(unbury.cluster(hits, banned_labels=["人工智能技术"]))
    )


UNSPACED = {
    "chinese": ("，", ["足球比赛 球员 教练 进球 联赛 冠军", "股票市场 投资 基金 上涨 银行 利率"]),
    "japanese": (
        "の",
        ["温泉旅館 露天風呂 宿泊 予約 料理 客室", "コンピューター 開発 言語 設計 計算 処理"],
    ),
    "korean": (
        " ",
        ["축구경기 선수가 감독은 우승을 리그에서 득점", "주식시장 투자를 금리가 은행은 상승 펀드"],
    ),
    "thai": ("", ["ฟุตบอล นักเตะ ประตู แชมป์ สนาม โค้ช", "อาหารไทย ต้มยำ กุ้ง เผ็ด ข้าวผัด มะนาว"]),
}


@pytest.mark.parametrize("language", UNSPACED)
def test_text_without_spaces_clusters_with_whole_words_as_labels(language):
    joiner, vocabularies = UNSPACED[language]
    topics = dict(zip("ab", vocabularies, strict=True))
    result = unbury.cluster(topic_hits(topics=topics, joiner=joiner))
    assert result.language == language
    assert_topics_found(result, topics)
    for cluster in result.clusters[:2]:
        assert topics[cluster.ids[0][0]].split()[0] in cluster.label


def test_japanese_can_be_analysed_morphologically():
    terms = analyse(["北海道の温泉旅館を予約した"], bare("japanese-morphological"))
    content = terms.tokens.slices(terms.tokens.text, terms.content.nonzero()[0])
    assert content == ["北海道", "温泉", "旅館", "予約"]
    topics = dict(zip("ab", UNSPACED["japanese"][1], strict=True))
    hits = topic_hits(topics=topics, joiner="の")
    space = unbury.fit(hits, language="japanese-morphological")
    assert_topics_found(unbury.cluster(hits, space=space), topics)


@pytest.mark.parametrize(
    ("text", "is_joined"),
    [("Bausch & Lomb", True), ("Bausch + Lomb", True), ("Bausch - Lomb", False), ("a &, b", False)],
)
def test_a_name_runs_on_across_a_sign_for_and(text, is_joined):
    assert tokenize([text]).joined.tolist() == [False, is_joined]
