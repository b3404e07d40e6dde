use base64::{
    Engine,
    engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD},
};
use fastrand::Rng;

use super::Scrubber;

fn scrub(secrets: &[&str], text: &str) -> String {
    let mut scrubber = Scrubber::default();
    secrets.iter().for_each(|secret| scrubber.add(secret));
    scrubber.text(text.into())
}

fn text(random: &mut Rng, lengths: std::ops::Range<usize>) -> String {
    let alphabet: Vec<char> = "abcdefnuXYZ0129 +/=&%\\\"'<>;#~é語😀".chars().collect();
    (0..random.usize(lengths)).map(|_| alphabet[random.usize(..alphabet.len())]).collect()
}

/// Escapes the lead character always and any other at random, as no two encoders agree on which.
fn escape(random: &mut Rng, kind: usize, text: &str) -> String {
    let one = |character: char| match (kind, character, random.u8(..4)) {
        (_, _, 0 | 1) if character != ['%', '\\', '&'][kind] => character.to_string(),
        (0, _, 2) => character.to_string().bytes().map(|byte| format!("%{byte:02x}")).collect(),
        (0, ..) => character.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect(),
        (1, '"' | '\\' | '/', 2) => format!("\\{character}"),
        (1, ..) => character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
        (_, '&', _) => "&amp;".into(),
        (_, '+', 2) => "&plus;".into(),
        (_, _, 2) => format!("&#{:03};", u32::from(character)),
        _ => format!("&#x{:X};", u32::from(character)),
    };
    text.chars().map(one).collect()
}

#[test]
fn an_echo_under_any_two_escapes_is_replaced_and_nothing_else_is() {
    let mut random = Rng::with_seed(14);
    for _ in 0..1500 {
        let secret = text(&mut random, 10..30).trim().to_owned();
        let echo =
            [secret.clone(), hex::encode(&secret), hex::encode_upper(&secret)][random.usize(..3)].clone();
        let mut parts = [text(&mut random, 0..12) + "|", echo, "|".to_owned() + &text(&mut random, 0..12)];
        for _ in 0..random.usize(0..=2) {
            let kind = random.usize(..3);
            parts = parts.map(|part| escape(&mut random, kind, &part));
        }
        assert_eq!(scrub(&[&secret], &parts.concat()), format!("{}***{}", parts[0], parts[2]), "{secret}");
    }
}

#[test]
fn no_base64_character_that_holds_a_bit_of_the_secret_is_left() {
    let mut random = Rng::with_seed(15);
    for _ in 0..600 {
        let [before, secret, after] = [0..7, 10..30, 0..7].map(|lengths| text(&mut random, lengths));
        let secret = secret.trim();
        for alphabet in [STANDARD, URL_SAFE_NO_PAD] {
            let echo = alphabet.encode(format!("{before}{secret}{after}"));
            let (start, end) = (before.len() * 8 / 6, ((before.len() + secret.len()) * 8).div_ceil(6));
            let expected = format!("{}***{}", &echo[..start], echo[end..].trim_start_matches('='));
            assert_eq!(scrub(&[secret], &echo), expected);
            let kind = random.usize(..3);
            assert!(scrub(&[secret], &escape(&mut random, kind, &echo)).contains("***"));
        }
    }
}

#[test]
fn text_without_an_echo_is_untouched() {
    let mut random = Rng::with_seed(16);
    for _ in 0..1000 {
        let kind = random.usize(..3);
        let plain = text(&mut random, 0..60);
        let body = escape(&mut random, kind, &plain) + &plain;
        assert_eq!(scrub(&["k+/é\"&%-secret"], &body), body);
    }
}

#[test]
fn particular_echoes() {
    for (secrets, body, expected) in [
        (&["two words/"][..], "q=two+words%2F&r=two+words/", "q=***&r=***"),
        (&["clé-Secrète"], r#""cl\u00c3\u00a9-Secr\u00c3\u00a8te""#, r#""***""#),
        (&["abcdef", "defghi"], "<abcdefghi>", "<***>"),
        (&[" padded "], "<padded>", "<***>"),
        (&["k3y-7f3a9cé"], "k3y-7f3a9c? k3y-7f3a9c%E9", "***? ***%E9"),
        (&["abcd"], "abcdabcd", "******"),
        (&["abc", ""], "abc", "abc"),
    ] {
        assert_eq!(scrub(secrets, body), expected);
    }
}

#[test]
fn a_quote_or_a_line_break_hides_no_secret_that_has_one() {
    assert_eq!(scrub(&["ab\"cdef"], r#""x\nab\"cdef""#), r#""x\n***""#);
    assert_eq!(scrub(&["ab\ncdef"], r#""x\"ab\ncdef""#), r#""x\"***""#);
    assert_eq!(scrub(&["ab/cdef"], r#""x\"\nab\/cdef""#), r#""x\"\n***""#);
}
