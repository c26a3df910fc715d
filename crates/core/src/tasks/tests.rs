//! The state machine, driven as the store drives it: by people, and by a session's queue of runs.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::TaskStatus::{Done, InProgress, InReview};
use super::*;

#[derive(Debug, Clone, Copy)]
enum Happening {
    Sent,
    Moved(TaskStatus),
    /// The oldest run ends. One that was told to stop may still succeed.
    Ended(RunStatus),
    /// The oldest run succeeds, and its goal's judge asks for another turn.
    Continued,
    /// The newest run is cancelled before a worker has seen it, which the machine is never told.
    Withdrawn,
}

#[derive(Debug, Clone, Copy)]
struct World {
    progress: Progress,
    unfinished: usize,
    last_ending: Option<RunStatus>,
}

impl World {
    fn after(mut self, happening: Happening) -> Self {
        let event = match happening {
            Happening::Sent => {
                self.unfinished += 1;
                TaskEvent::WorkAccepted
            }
            Happening::Moved(status) => TaskEvent::Moved(status),
            _ if self.unfinished == 0 => return self,
            Happening::Withdrawn => return Self { unfinished: self.unfinished - 1, ..self },
            Happening::Continued => TaskEvent::WorkEnded { succeeded: false, is_more_queued: true },
            Happening::Ended(status) => {
                (self.unfinished, self.last_ending) = (self.unfinished - 1, Some(status));
                TaskEvent::WorkEnded {
                    succeeded: status == RunStatus::Succeeded,
                    is_more_queued: self.unfinished > 0,
                }
            }
        };
        Self { progress: self.progress.after(event).unwrap_or(self.progress), ..self }
    }
}

fn happenings() -> impl Strategy<Value = Vec<Happening>> {
    let endings = [RunStatus::Succeeded, RunStatus::Failed, RunStatus::Cancelled].map(Happening::Ended);
    let others = [Happening::Sent, Happening::Sent, Happening::Continued, Happening::Withdrawn];
    let all = [&endings[..], &others, &TaskStatus::ALL.map(Happening::Moved)].concat();
    prop::collection::vec(prop::sample::select(all), 0..40)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), cases: 2_000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_agent_reaches_done_no_failure_reaches_review_and_no_card_is_stuck(happenings in happenings()) {
        let mut world = World { progress: Progress::NEW, unfinished: 0, last_ending: None };
        for happening in happenings {
            let (before, next) = (world.progress.status, world.after(happening));
            let (status, is_by_a_person) = (next.progress.status, matches!(happening, Happening::Sent | Happening::Moved(_)));

            if status != before && !is_by_a_person {
                prop_assert_eq!((before, status), (InProgress, InReview));
            }
            if status == Done && before != Done {
                prop_assert!(matches!(happening, Happening::Moved(Done)));
            }
            if status == InReview {
                prop_assert_eq!((next.last_ending, next.unfinished), (Some(RunStatus::Succeeded), 0));
            }

            // Work that succeeds always arrives, and from anywhere a person can start more or finish.
            let drained = |world: World| (0..world.unfinished).fold(world, |it, _| it.after(Happening::Ended(RunStatus::Succeeded)));
            if status == InProgress && next.unfinished > 0 {
                prop_assert_eq!(drained(next).progress.status, InReview);
            }
            prop_assert_eq!(drained(next.after(Happening::Sent)).progress.status, InReview);
            prop_assert_eq!(drained(next.after(Happening::Moved(Done))).progress.status, Done);
            world = next;
        }
    }
}
