//! The usual stop list of each language.

use std::borrow::Cow;

/// Function words that the NLTK list for English lacks, and that otherwise head many topics.
const MORE_ENGLISH: &str = "also although among amongst another anything around cannot could either else etc even \
    ever every however may might much must neither often onto others otherwise per perhaps quite rather shall \
    since still therefore thereby thereof though throughout thus toward towards unless unto upon us via whereas \
    whether whose within without would yet across along already always many several something can't let's \
    that's there's what's one two three e.g i.e";

const MORE_GERMAN: &str = "dass wurde wurden worden sowie sei seit schon mehr immer beim dabei dafür dadurch daher \
    deshalb jedoch bereits wer gibt müssen sollen könnte hätte wäre";
const MORE_FRENCH: &str = "cette cet ces leurs plus comme tout tous toute toutes aussi dont où si sans sous entre être \
    avoir fait bien très donc car ni ça cela celui celle ceux elles encore déjà lors";
const MORE_GREEK: &str = "στους στις στα στων στης στου ένα ένας μια μία ενός μιας έναν μου σου μας σας τους \
    έχω έχει έχουν έχουμε είχε είχαν ήταν όταν όπου οποίος οποία οποίο οποίοι οποίες οποίου οποίων οποίας όλα όλοι \
    όλες όλο πιο πολύ μόνο ακόμα ακόμη επίσης ήδη όχι χωρίς μέσα μέχρι μεταξύ πριν αφού επειδή γιατί καθώς κάθε έτσι \
    εδώ εκεί τώρα εμείς εσείς εσύ αυτού αυτής αυτόν αυτήν πρέπει μπορεί";
const MORE_TURKISH: &str = "bir değil olan olarak oldu olduğu olduğunu olup olur var yok kadar sonra önce göre ancak \
    fakat ben sen onlar bunu bunun buna bunlar onu onun ona bana beni benim bize bizi bizim size sizi sizin kendi mi \
    böyle şöyle öyle bile artık yine zaten sadece hiçbir bütün diğer üzere dolayı rağmen ayrıca tarafından idi";
const MORE_ARABIC: &str = "فى وفي وفى وقد وكان كانت وكانت يكون تكون أنه أنها بأن لأن تم يتم خلال حول عليها عليهم \
    إليه إليها وهي وهذا وهذه وذلك والتي وعلى وأن ولم وكذلك لقد فقد فقط ضد";
const MORE_ROMANIAN: &str = "cel către între într într-o într-un dintr-o dintr-un când cât atât încă însă își s-a \
    s-au l-a i-a n-a acum acești aceștia acestor acestei această astfel precum decât fiind au vor ori";
const MORE_HEBREW: &str = "היו הזה הזאת האלה כדי כבר עוד לאחר בכל וגם ולא שלא שהוא שהיא בה בהם ידי";
/// No list for Serbian is published with the others.
const SERBIAN: &str = "је су се да на за од до из са по не ни али или па те као што шта који која које којим којој \
    којих коју којег ко где када кад како зашто јер ако док би бих бисмо био била било били биле бити сам си смо сте \
    није нису ће ћу ћемо ћете ја ти он она оно ми ви они оне мене ме нас нам вас вам га му јој њега њему њој њих \
    њима им их мој наш ваш његов његова њен њихов свој своје своју своја тај та то тог тога том томе тим овај ова ово \
    ове овог овом ову сви све сва већ још само тако такође веома више после пре преко према кроз око код без због \
    између током уз под над пред ли нека него има може мора треба један једна једно";

/// Each simplified character of the Chinese list, followed by its traditional form.
const TRADITIONAL: &str = "万萬与與专專两兩严嚴个個丰豐临臨为為举舉么麼乌烏习習争爭于於云雲产產仅僅从從们們会會伟偉\
    体體余餘儿兒关關兴興冲衝决決况況准準几幾凭憑则則别別办辦务務动動单單却卻双雙变變后後吓嚇吗嗎呕嘔呗唄呜嗚哒噠哗嘩哟喲\
    嗳噯围圍图圖坚堅处處备備复復够夠宁寧实實对對将將尔爾尽盡属屬岂豈巩鞏帮幫并並广廣应應开開张張强強归歸当當彻徹总總愿願\
    战戰扩擴换換据據数數断斷无無时時显顯杂雜来來极極构構样樣欢歡没沒渐漸满滿点點独獨现現着著确確离離种種积積类類紧緊约約\
    级級纵縱练練组組经經结結给給绝絕继繼续續维維综綜罢罷联聯腾騰范範获獲虑慮虽雖见見规規觉覺认認让讓许許论論设設识識话話\
    该該说說诸諸谁誰调調谓謂贴貼赶趕转轉较較边邊达達过過运運还還这這进進连連适適采採里裡鉴鑒门門问問间間际際随隨顺順须須\
    题題";
const MORE_CHINESE: &str = "這些 這裏 那裏 因爲 爲 爲了 妳 它們 她們 一個 一个 沒有 没有";

/// NLTK's list where there is one, and else that of Stopwords ISO; and what it needs besides.
pub fn usual(code: &str) -> impl Iterator<Item = Cow<'static, str>> + use<> {
    let more = match code {
        "ar" => MORE_ARABIC,
        "de" => MORE_GERMAN,
        "el" => MORE_GREEK,
        "en" => MORE_ENGLISH,
        "fr" => MORE_FRENCH,
        "he" => MORE_HEBREW,
        "ro" => MORE_ROMANIAN,
        "sr" => SERBIAN,
        "tr" => MORE_TURKISH,
        "zh" => MORE_CHINESE,
        _ => "",
    };
    let published = stop_words::lookup(code).unwrap_or_default();
    // Arabic entries with vowel signs would, without them, be words such as "news" and "learning".
    let is_arabic = code == "ar";
    let plain =
        published.iter().filter(move |word| !(is_arabic && word.contains(super::words::is_vowel_sign)));
    let in_other_script = match code {
        "zh" => in_traditional(published),
        "sr" => SERBIAN.split(' ').map(in_latin).collect(),
        _ => Vec::new(),
    };
    plain
        .copied()
        .chain(more.split_whitespace())
        .map(Cow::from)
        .chain(in_other_script.into_iter().map(Cow::from))
}

fn in_latin(word: &str) -> String {
    let letters = || {
        "абвгдђежзијклљмнњопрстћуфхцчџш"
            .chars()
            .zip("a b v g d đ e ž z i j k l lj m n nj o p r s t ć u f h c č dž š".split(' '))
    };
    word.chars().filter_map(|letter| letters().find(|pair| pair.0 == letter)).map(|pair| pair.1).collect()
}

fn in_traditional(words: &[&str]) -> Vec<String> {
    let characters = TRADITIONAL.chars();
    let forms: foldhash::HashMap<char, char> =
        characters.clone().zip(characters.skip(1)).step_by(2).collect();
    let convert =
        |word: &&str| word.chars().map(|character| *forms.get(&character).unwrap_or(&character)).collect();
    words.iter().map(convert).collect()
}
