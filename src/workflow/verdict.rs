//! Reads what a gate's output says.

use crate::clip::Ends;

#[derive(Debug, PartialEq, Eq)]
pub struct Verdict<'a> {
    pub passed: bool,
    /// The answer without its verdict.
    pub remarks: &'a str,
}

impl<'a> Verdict<'a> {
    /// Only the last line counts, so a verdict quoted from the diff or the brief decides nothing.
    pub fn of(answer: &'a str) -> Option<Self> {
        let answer = answer.trim_end_matches(|c: char| c.is_whitespace() || c == '`');
        let (remarks, last) = answer.rsplit_once('\n').unwrap_or(("", answer));
        let decoration = |c: char| c.is_whitespace() || "*_`#.".contains(c);
        let bare: String = last.chars().filter(|c| !decoration(*c)).collect();
        let passed = match bare.to_uppercase().as_str() {
            "VERDICT:PASS" => true,
            "VERDICT:FAIL" => false,
            _ => return None,
        };
        Some(Self { passed, remarks: remarks.trim().trim_end_matches("```").trim_end() })
    }
}

/// How many tests a passing run says it ran, for the runners whose summaries we know.
pub fn tests_counted(output: &str) -> Option<u32> {
    let number_after = |line: &str, start: &str| {
        line.strip_prefix(start)?.split_whitespace().next()?.parse::<u32>().ok()
    };
    // cargo prints a summary for each test binary, and clipping may have lost some.
    if let Some(sum) = output
        .lines()
        .filter_map(|line| number_after(line, "test result: ok. "))
        .reduce(u32::saturating_add)
    {
        return (!Ends::was_clipped(output)).then_some(sum);
    }
    output.lines().rev().take(20).find_map(|line| {
        let before_passed = || {
            line.split_once(" passed")?
                .0
                .trim_end_matches(" tests")
                .rsplit([' ', '\t'])
                .next()?
                .parse()
                .ok()
        };
        let known_start =
            ["Ran ", "# pass ", "ℹ pass "].into_iter().find_map(|start| number_after(line, start));
        known_start.filter(|_| !line.contains("suite")).or_else(before_passed)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_closing_verdict_counts() {
        for (answer, expected) in [
            ("Fine.\nVERDICT: PASS", Some(true)),
            ("Fine.\r\n**Verdict: pass**\r\n\r\n", Some(true)),
            ("No.\n```\nVERDICT: FAIL\n```", Some(false)),
            ("VERDICT: PASS\nBut it is broken.", None),
            ("I cannot say VERDICT: PASS", None),
            ("+VERDICT: PASS", None),
            ("VERDICT: PASS or FAIL", None),
            ("", None),
        ] {
            assert_eq!(Verdict::of(answer).map(|verdict| verdict.passed), expected, "{answer:?}");
        }
    }

    #[test]
    fn counts_tests_only_when_the_runner_did() {
        for (output, expected) in [
            ("test result: ok. 3 passed; 0 failed\ntest result: ok. 2 passed; 0 failed", Some(5)),
            ("==== 128 passed, 1 skipped in 0.3s ====", Some(128)),
            (
                "Test Suites: 2 passed, 2 total\nTests:       9 passed, 9 total\nRan all test suites.",
                Some(9),
            ),
            ("Ran 4 tests in 0.001s\n\nOK", Some(4)),
            ("ok  \texample.com/shop\t0.01s", None),
        ] {
            assert_eq!(tests_counted(output), expected, "{output}");
        }
    }
}
