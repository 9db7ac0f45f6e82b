use std::num::NonZeroU32;
use std::sync::Arc;

use proptest::prelude::*;

use super::amount::{Date, Unit};
use super::book::{Admission, Balance, Book};
use super::*;
use crate::clock::DAY;
use crate::money::Money;
use crate::store::Store;

const RATE: Money = Money::dollars(15);

fn limit(account: &str, unit: Unit, amount: i64, period: Period) -> Limit {
    let budget = budgets::Budget {
        period,
        usd: Some(Money(amount)),
        tokens: Some(amount),
        ..Default::default()
    };
    Limit {
        account: account.into(),
        cap: budget.caps().find(|cap| cap.unit == unit),
        max_concurrency: NonZeroU32::new(8),
    }
}

fn book(limits: &[Limit]) -> Book {
    Book(limits.iter().map(|limit| (limit.account.clone(), Balance::default())).collect())
}

fn want(input: i64, output_tokens: u64, may_lower: bool) -> Want {
    Want { input: (input * 3000, input).into(), output_tokens, output_rate: RATE, may_lower }
}

fn part(held: Amount, percent: i64) -> Amount {
    (held.usd.0 * percent / 100, held.tokens * percent / 100).into()
}

#[test]
fn a_small_budget_can_be_spent_almost_to_the_end() {
    let (limits, today) = ([limit("a", Unit::Usd, 100_000_000, Period::Total)], Date::at(0));
    let mut book = book(&limits);
    while let Admission::Now { amount, .. } = book.admit(&limits, want(100, 32_000, true), today) {
        book.hold("a", amount);
        book.settle("a", amount, (1_000_000, 0).into(), today);
    }
    assert_eq!(book.spent(&limits[0], today), 98_000_000);
}

#[test]
fn a_monthly_budget_renews_on_the_first_without_its_top_up() {
    let date = |text: &str| Date::at(text.parse::<jiff::Timestamp>().unwrap().as_millisecond());
    let (december, january) = (date("2026-12-31T23:59:59Z"), date("2027-01-01T00:00:00Z"));
    let mut limits = [limit("a", Unit::Tokens, 100, Period::Monthly)];
    limits[0].cap.as_mut().unwrap().top_up = (25, december.month);
    let mut book = book(&limits);
    book.hold("a", (0, 7).into());
    book.settle("a", (0, 7).into(), (0, 7).into(), date("2026-12-01T00:00:00Z"));
    let standing =
        |date| (book.spent(&limits[0], date), limits[0].cap.as_ref().unwrap().most(date));
    assert_eq!((standing(december), standing(january)), ((7, 125), (0, 100)));
}

/// The provider's side is kept by the test: every call that was let through may have cost its whole hold.
async fn crash_at_any_point(
    cap: i64,
    moves: Vec<(u8, i64, u64, i64)>,
) -> Result<(), TestCaseError> {
    let (store, _, _folder) = Store::temporary().await;
    let limits: Arc<[Limit]> = [
        limit("a", Unit::Usd, cap, Period::Total),
        limit("a", Unit::Tokens, 400_000, Period::Total),
    ]
    .into();
    let bill =
        Arc::new(Bill { payer: Payer::default(), model: "m".into(), accounts: vec!["a".into()] });
    let start = async || {
        let (bank, teller) = Bank::open(store.clone()).await.unwrap();
        (bank, tokio::spawn(teller))
    };
    let ((mut bank, mut teller), mut open, mut billed) = (start().await, Vec::<Hold>::new(), 0);
    for (kind, input, tokens, percent) in moves.into_iter().chain([(0, 0, 0, 0)]) {
        match kind {
            0 => {
                // The bank gets some way into its work first.
                for _ in 0..percent {
                    tokio::task::yield_now().await;
                }
                teller.abort();
                let _ = teller.await;
                drop(store.write_quickly().await.unwrap());
                billed += open.drain(..).map(|hold| hold.amount.usd.0).sum::<i64>();
                (bank, teller) = start().await;
            }
            1..4 if !open.is_empty() => {
                let hold = open.swap_remove(tokens as usize % open.len());
                let amount = part(hold.amount, percent);
                billed += amount.usd.0;
                hold.settle(Some(Charge {
                    usage: Usage::default(),
                    amount,
                    precision: Precision::Metered,
                }));
            }
            _ => tokio::select! {
                biased;
                answer = bank.hold(limits.clone(), bill.clone(), want(input, tokens, true)) => open.extend(answer.unwrap()),
                // It has to wait, and its caller gives up.
                () = bank.flush() => {}
            },
        }
        let stored = "SELECT (SELECT total(amount) FROM ledger) + (SELECT total(usd) FROM holds)";
        let stored: f64 =
            sqlx::query_scalar(stored).fetch_one(&mut *store.read().await.unwrap()).await.unwrap();
        prop_assert!(stored <= cap as f64);
    }
    bank.drain().await;
    let mut db = store.read().await.unwrap();
    let ledger: f64 =
        sqlx::query_scalar("SELECT total(amount) FROM ledger").fetch_one(&mut *db).await.unwrap();
    let spent = ledger::balance(&mut db, "a").await.unwrap().spent(Period::Total, Date::today());
    prop_assert!(
        billed <= spent.usd.0
            && spent.usd.0 <= cap
            && spent.tokens <= 400_000
            && ledger == spent.usd.0 as f64
    );
    Ok(())
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn spent_plus_held_never_passes_a_cap(
        caps in prop::array::uniform3(0..3_000_000_000i64),
        moves in prop::collection::vec((0..10u8, 0..60_000i64, 0..40_000u64, 0..=100i64), 0..300),
    ) {
        let all = [limit("day", Unit::Usd, caps[0], Period::Daily), limit("ever", Unit::Usd, caps[1], Period::Total), limit("month", Unit::Tokens, caps[2] / 5000, Period::Monthly)];
        let (mut book, mut open, mut now) = (book(&all), Vec::<(&[Limit], Amount)>::new(), 0);
        for (kind, input, tokens, percent) in moves {
            let (today, limits, want) = (Date::at(now), &all[..=tokens as usize % 3], want(input, tokens, kind % 2 == 0));
            match (kind, book.admit(limits, want, today)) {
                (0, _) => now += 9 * DAY,
                (1..5, _) if !open.is_empty() => {
                    let (limits, held) = open.swap_remove(tokens as usize % open.len());
                    limits.iter().for_each(|limit| book.settle(&limit.account, held, part(held, percent), today));
                }
                (_, Admission::Now { amount, output_tokens, .. }) => {
                    prop_assert!(output_tokens <= tokens);
                    prop_assert_eq!(amount, want.input + (output_tokens as i64 * 15_000, output_tokens as i64).into());
                    limits.iter().for_each(|limit| book.hold(&limit.account, amount));
                    open.push((limits, amount));
                }
                (_, Admission::Wait(_)) => prop_assert!(!open.is_empty(), "it would wait for ever"),
                (_, Admission::Never(_)) => {}
            }
            for (index, limit) in all.iter().enumerate() {
                let (cap, holds) = (limit.cap.as_ref().unwrap(), open.iter().filter(|(limits, _)| limits.len() > index));
                let held: i64 = holds.clone().map(|(_, held)| cap.unit.of(*held)).sum();
                prop_assert!(book.spent(limit, Date::at(now)) + held <= cap.amount && holds.count() <= 8);
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, ..crate::seeded() })]

    #[test]
    fn a_crash_neither_loses_a_charge_nor_passes_a_cap(
        cap in 0..5_000_000_000i64,
        moves in prop::collection::vec((0..10u8, 0..30_000i64, 1..40_000u64, 0..=100i64), 0..60),
    ) {
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(crash_at_any_point(cap, moves))?;
    }
}
