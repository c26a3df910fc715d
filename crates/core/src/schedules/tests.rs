use chrono::{DateTime, TimeDelta, Timelike, Utc};
use chrono_tz::{TZ_VARIANTS, Tz};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// A Monday, at 11:00 in Berlin.
const NOW: &str = "2027-01-04T10:00:00.400Z";

fn at(time: &str) -> DateTime<Utc> {
    time.parse().unwrap()
}

fn times(typed: &str, zone: &str, after: &str, count: usize) -> Vec<String> {
    let (zone, after) = (timezone(zone).unwrap(), at(after));
    let timing = parse(typed, after, zone).unwrap_or_else(|complaint| panic!("{typed:?} {complaint}"));
    let local = |time: DateTime<Utc>| time.with_timezone(&zone).format("%m-%d %H:%M%:z").to_string();
    timing.times_after(after, zone).take(count).map(local).collect()
}

#[test]
fn each_way_to_type_a_schedule_has_its_meaning() {
    #[rustfmt::skip]
    let cases: &[(&str, &[&str])] = &[
        ("Every weekday at 07:05", &[
            "5 7 * * 1-5", " 5  7\t* * MON-FRI\n", "5 7 * * Mon – Fri", "5 7 * * monday-friday", "5 7 * * 1, 2,3 ,4,5",
            "weekdays at 7:05", "WEEKDAYS\u{a0}AT 7:05\u{202f}AM", "every weekday 7.05 a.m.", "at 07:05, mon-fri",
            "`5 7 * * 1-5`", "\u{feff}５ ７ ＊ ＊ １-５", "every Monday to Friday at 7:05",
        ]),
        ("Every Friday at 17:00", &["every friday 5pm", "Every Fri at 5 P.M.", "fridays 17:00", "0 17 * * 5", "weekly on friday at 17"]),
        ("Every Sunday at 00:00", &["0 0 * * 0", "0 0 * * 7", "0 0 * * sun", "@weekly", "sundays at 12am"]),
        ("Every Friday, Saturday and Sunday at 09:00", &["0 9 * * 5-7", "0 9 * * fri-sun", "fri-sun 9am"]),
        ("Every day at 12:00", &["every day at noon", "daily 12pm", "noon every day", "everyday at 12:00"]),
        ("Every day at 00:00", &["@daily", " @DAILY ", "every day at midnight"]),
        ("Every day at 09:00:30", &["0 9 * * * 30"]),
        ("Every Tuesday and Thursday at 09:00 and 17:30", &["tues & thurs at 5:30pm and 9am"]),
        ("On day 1 and 15 of every month at 09:00", &["every month on the 1st and 15th at 9am", "every 1st and 15th at 9am", "0 9 1,15 * *"]),
        ("On the last day of every month at 18:00", &["last day of every month at 6pm", "0 18 L * *"]),
        ("Every 29 February at 09:00", &["0 9 29 2 *", "every year on feb 29 at 9am"]),
        ("Every 15 minutes", &["*/15 * * * *", "every 15m", "Every 15 Mins", "every15min"]),
        ("Every 1 hour and 30 minutes", &["every 90m", "every 1h30m", "every 1.5 hours", "every 1 hour and 30 minutes"]),
        ("Every 2 days", &["every second day", "every other day"]),
        ("Every day at 20:00", &["every evening at 8pm", "once a day at 20:00", "every evening at 8"]),
        ("Every weekday at 08:00", &["every weekday morning at 8", "at 8 o’clock every weekday morning"]),
        ("Once, on Friday 8 January 2027 at 17:00", &["this friday at 5pm"]),
        ("Once, on Monday 4 January 2027 at 20:00", &["tonight at 8pm"]),
        ("At minute 0 and 45 past every hour", &["*/45 * * * *"]),
        ("At 09:00, on the 1st Monday of the month", &["first monday of every month at 9am", "monthly, 1st mon 9am", "0 9 * * MON#1"]),
        ("At 17:00, on the last Friday of the month", &["last friday of the month at 5pm"]),
        ("Every hour", &["every hour", "every 1h"]),
        ("Every 24 hours", &["every 1d"]),
        ("Once, on Monday 4 January 2027 at 13:00", &[
            "in 2 hours", "In 2H", "in two hours", "120 minutes from now", "today at 1pm", "2027-01-04T13:00",
            "2027-01-04 13:00:00", "2027-01-04T12:00:00.000Z", "2027-01-04 07:00-05:00", "2027-01-04T17:30+0530",
            "2027/1/4 12:00 UTC", "4 Jan 2027 13:00", "Monday, January 4th, 2027 at 1 PM", "jan 4 1pm",
        ]),
        ("Once, on Tuesday 29 February 2028 at 09:00", &["29 feb at 9am"]),
        ("Once, on Sunday 28 March 2027 at 03:00", &["2027-03-28 02:30"]),
    ];
    for (meaning, ways) in cases {
        for typed in *ways {
            let found = parse(typed, at(NOW), Tz::Europe__Berlin).map(|it| it.describe(Tz::Europe__Berlin));
            assert_eq!(found.as_deref(), Ok(*meaning), "{typed:?}");
        }
    }
}

#[test]
fn what_is_ambiguous_or_impossible_is_refused_with_the_reason() {
    #[rustfmt::skip]
    let cases: &[(&str, &[&str])] = &[
        ("once or again and again", &["30m", "2 hours", "friday 5pm", "9am", "tomorrow 9am and 5pm"]),
        ("morning or evening", &["every day at 7", "weekdays at 9 and 5pm", "daily at 9 o’clock", "every night at 2", "every morning and evening at 8", "every evening at 1"]),
        ("at what time", &["every friday", "every day", "2027-06-01", "tomorrow"]),
        ("either way round", &["03/04/2027 10:00", "3.4.2027 10:00"]),
        ("can never happen", &["0 0 30 2 *", "0 0 31 4,6 *", "2027-02-29 10:00", "every month on the 32nd at 9am"]),
        ("in the past", &["2027-01-04 10:59", "today at 9am", "2020-01-01T00:00Z"]),
        ("no clock shows", &["every day at 25:00", "every day at 9:60", "every day at 9:5"]),
        ("goes with 1 to 12", &["every day at 13pm"]),
        ("“30” as its hour", &["0 30 9 * * *"]),
        ("“8” as its day of the week", &["0 9 * * 8"]),
        ("“*/0” as its minute", &["*/0 * * * *"]),
        ("every 90m", &["*/90 * * * *"]),
        ("has 4 fields", &["0 9 * *"]),
        ("from a second", &["every 0m", "in 99999999999999999999 days"]),
        ("takes no day or time", &["every 2 days at 9am", "every hour on weekdays"]),
        ("on which days", &["every week at 9am", "monthly at 9am"]),
        ("two ways", &["every monday and 15th at 9am"]),
        ("by the week or by the month", &["every 2nd monday at 9am", "every second tuesday at 9am"]),
        ("fit how often", &["every year on monday at 9am", "every week on feb 3 at 9am", "every month on feb 3 at 9am"]),
        ("each time by itself", &["tomorrow 9:00-10:00", "tomorrow 9am-10"]),
        ("with pm", &["every evening at 8:00"]),
        ("differ in length", &["every 3 months"]),
        ("is a Tuesday", &["monday 5 jan 2027 9am"]),
        ("time zone", &["every day at 9am utc"]),
        ("not understood", &["whenever", "every day at 9am except sunday", "every other friday 5pm"]),
        ("@reboot", &["@reboot"]),
        ("empty", &[" "]),
    ];
    for (reason, ways) in cases {
        for typed in *ways {
            let found = parse(typed, at(NOW), Tz::Europe__Berlin);
            assert!(found.as_ref().is_err_and(|it| it.contains(reason)), "{typed:?} gave {found:?}");
        }
    }
}

#[test]
fn a_time_that_spring_skips_fires_at_the_end_of_the_gap() {
    assert_eq!(
        times("30 2,14 * * *", "Europe/Berlin", "2027-03-27T12:00:00Z", 4),
        ["03-27 14:30+01:00", "03-28 03:00+02:00", "03-28 14:30+02:00", "03-29 02:30+02:00"]
    );
    assert_eq!(
        times("*/30 * * * *", "America/New_York", "2027-03-14T06:00:00Z", 3),
        ["03-14 01:30-05:00", "03-14 03:00-04:00", "03-14 03:30-04:00"]
    );
    // A gap of half an hour, and one that takes midnight away.
    assert_eq!(times("15 2 * * *", "Australia/Lord_Howe", "2027-10-02T00:00:00Z", 1), ["10-03 02:30+11:00"]);
    assert_eq!(times("@daily", "America/Havana", "2027-03-13T12:00:00Z", 1), ["03-14 01:00-04:00"]);
}

#[test]
fn a_time_that_autumn_repeats_fires_the_first_time() {
    assert_eq!(
        times("every day at 2:30", "Europe/Berlin", "2027-10-30T12:00:00Z", 2),
        ["10-31 02:30+02:00", "11-01 02:30+01:00"]
    );
    assert_eq!(
        times("@hourly", "America/New_York", "2027-11-07T04:30:00Z", 2),
        ["11-07 01:00-04:00", "11-07 02:00-05:00"]
    );
    // Asked during the second pass, it is not due again.
    assert_eq!(times("30 2 * * *", "Australia/Sydney", "2027-04-03T16:10:00Z", 1), ["04-05 02:30+10:00"]);
    assert_eq!(times("2027-11-07 01:30", "America/New_York", NOW, 2), ["11-07 01:30-04:00"]);
}

#[test]
fn an_interval_is_elapsed_time() {
    assert_eq!(
        times("every 1h", "Europe/Berlin", "2027-10-30T23:30:00Z", 3),
        ["10-31 02:30+02:00", "10-31 02:30+01:00", "10-31 03:30+01:00"]
    );
}

#[test]
fn the_29th_of_february_passes_over_a_century() {
    let timing = parse("0 9 29 2 *", at(NOW), Tz::UTC).unwrap();
    let next: Vec<_> = timing.times_after(at("2095-01-01T00:00:00Z"), Tz::UTC).take(2).collect();
    assert_eq!(next, [at("2096-02-29T09:00:00Z"), at("2104-02-29T09:00:00Z")]);
}

#[test]
fn a_reply_is_silent_only_if_it_opens_or_closes_with_the_word() {
    for reply in ["[SILENT]", " **[silent]**\n", "[SILENT] Nothing new.", "Nothing new.\n\n`[SILENT]`"] {
        assert!(is_silent(reply), "{reply:?}");
    }
    for reply in ["", "The alarm was silent.", "The disk is full, so I will not say [SILENT]"] {
        assert!(!is_silent(reply), "{reply:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn next_times_always_increase_and_do_not_depend_on_when_one_asks(
        typed in prop_oneof![
            r"(\*|\*/7|0|15,45) (\*|\*/5|[0-3]|1-3) (\*|[1-9]|L) \* (\*|[0-7])( 30)?",
            "every [1-9][0-9]?(s|m|h|d)",
            "(weekends|daily) at [0-3]:30 and [0-3]:00",
        ],
        zone in prop::sample::select(&TZ_VARIANTS[..]),
        // The days on which most of the world's clocks change, from the evening before.
        day in prop::sample::select(&["03-13", "03-27", "04-03", "09-04", "10-02", "10-30", "11-06"][..]),
        seconds in 0..150_000i64,
    ) {
        let start = at(&format!("2027-{day}T00:00:00Z")) + TimeDelta::seconds(seconds);
        let timing = parse(&typed, start, zone).unwrap();
        let mut last = start;
        for time in timing.times_after(start, zone).take(40) {
            prop_assert!(time > last && time.nanosecond() == 0);
            prop_assert_eq!(timing.next_after(last + (time - last) / 2, zone), Some(time));
            last = time;
        }
        prop_assert!(last > start);
    }

    #[test]
    fn no_text_makes_the_reader_panic(
        typed in r"((every|in|at|day|jan|mon|last|pm|th|utc|h|é|[0-9]{1,5}|[-+*/:.,@#]) ?){0,9}",
    ) {
        if let Ok(timing) = parse(&typed, at(NOW), Tz::Europe__Berlin) {
            prop_assert!(!timing.describe(Tz::Europe__Berlin).is_empty());
        }
    }
}

#[test]
fn whatever_is_typed_is_refused_or_has_only_times_to_come() {
    let samples = [
        "5 7 1-9/2 JAN-MAR MON#2",
        "every 90 minutes",
        "in two hours",
        "weekdays at 7:05 pm and 9:00",
        "3 feb at 2pm",
        "2030-02-03T14:00:05.5+01:00",
        "the last friday of every month at noon",
        "@daily",
        "every 2 weeks",
    ];
    let (now, zone) = (at(NOW), timezone("Europe/Berlin").unwrap());
    for typed in stoa_testkit::mangled(&samples, 2_000) {
        if let Ok(timing) = parse(&typed, now, zone) {
            let times = Vec::from_iter(timing.times_after(now, zone).take(3));
            assert!(times.first() > Some(&now) && times.is_sorted(), "{typed:?}");
        }
    }
}
