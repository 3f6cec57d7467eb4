//! Random sequences of launches, held against a `VecDeque`.

use std::collections::VecDeque;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::queue::Queue;

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_pipe_behaves_as_a_bounded_deque(
        capacity in 1..20_usize,
        steps in prop::collection::vec((any::<bool>(), any::<bool>(), 1..12_u32), 1..40),
    ) {
        let (mut pipe, mut deque, mut next) = (Queue::new(capacity)?, VecDeque::new(), 0);
        for (pushes, reserved, count) in steps {
            let possible = if pushes { capacity - deque.len() } else { deque.len() } as u32;
            let moved = if reserved && count > possible { 0 } else { count.min(possible) };
            if pushes {
                prop_assert_eq!(pipe.push(next, count, reserved)?, moved);
                deque.extend(next..next + moved);
                next += count;
            } else {
                let expected = Vec::from_iter(deque.drain(..moved as usize));
                prop_assert_eq!(pipe.pop(count, reserved)?, expected);
            }
            prop_assert_eq!(pipe.len()?, deque.len());
        }
    }
}
