use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread;

use super::*;

const SESSIONS: usize = 50;
const MESSAGES: usize = 10_000;
const SENDERS: usize = 4;
const KILLS: usize = 25;
const SEED: u64 = 5;
const END: &str = "end";

/// Half of the sessions fetch. The others listen, and write what they get into their transcripts.
#[test]
#[ignore = "it takes minutes"]
fn no_accepted_message_is_lost_or_seen_twice_whenever_the_daemon_is_killed() {
    let world = World::stopped(TestEnv::empty(), &format!("{NO_RATE_CAP}reply_depth = 1000000\n"));
    let client = &world.starting_client();
    let sessions: Vec<Session> = (1..=SESSIONS).map(|number| world.unborn(number)).collect();
    for session in &sessions {
        session.prompt("Begin");
        client.announce(announcement(&session.key)).unwrap();
    }
    let (fetchers, listeners) = sessions.split_at(SESSIONS / 2);
    let (sent, is_over) = (AtomicUsize::new(0), AtomicBool::new(false));
    let fetch = |session: &Session| {
        let messages = client.fetch(&session.key, Scope::Unseen, usize::MAX).unwrap().messages;
        messages.into_iter().map(|message| (session.key.clone(), message.text)).collect::<Vec<_>>()
    };
    let send = |from: Option<&SessionKey>, to: &SessionKey, text: &str| {
        until("there is room", || match client.send(from, &to.id, text, None) {
            Ok(_) => true,
            refused => {
                assert_eq!(code(refused), DaemonCode::QueueFull);
                false
            }
        });
    };
    let send_share = |sender: usize| {
        let mut random = fastrand::Rng::with_seed(SEED + sender as u64);
        let one = |number: usize| {
            let from = random.usize(..SESSIONS);
            let to = &sessions[(from + random.usize(1..SESSIONS)) % SESSIONS].key;
            send(Some(&sessions[from].key), to, &number.to_string());
            sent.fetch_add(1, SeqCst);
            (to.clone(), number.to_string())
        };
        (sender..MESSAGES).step_by(SENDERS).map(one).collect::<Vec<_>>()
    };
    let listen = |session: &Session| {
        let (mut stream, mut got) = (client.listen(announcement(&session.key)).unwrap(), Vec::new());
        loop {
            let message = stream.receive().unwrap();
            session.prompt(&message.framed());
            if message.text == END {
                return got;
            }
            got.push((session.key.clone(), message.text));
        }
    };

    let (mut accepted, mut seen) = thread::scope(|scope| {
        let (listen, send_share) = (&listen, &send_share);
        let mut receivers: Vec<_> = listeners.iter().map(|each| scope.spawn(move || listen(each))).collect();
        receivers.push(scope.spawn(|| {
            let mut got = Vec::new();
            while !is_over.load(SeqCst) {
                got.extend(fetchers.iter().flat_map(fetch));
                thread::sleep(Duration::from_millis(50));
            }
            got
        }));
        let senders: Vec<_> = (0..SENDERS).map(|sender| scope.spawn(move || send_share(sender))).collect();
        let mut random = fastrand::Rng::with_seed(SEED);
        let mut moments: Vec<usize> = (0..KILLS).map(|_| random.usize(..MESSAGES)).collect();
        moments.sort_unstable();
        for moment in moments {
            until("it is time", || sent.load(SeqCst) >= moment || senders.iter().all(|it| it.is_finished()));
            kill_daemon(client);
        }
        let accepted: Vec<_> = senders.into_iter().map(|sender| sender.join()).collect();
        is_over.store(true, SeqCst);
        listeners.iter().for_each(|each| send(None, &each.key, END));
        let seen: Vec<_> = receivers.into_iter().flat_map(|receiver| receiver.join().unwrap()).collect();
        (accepted.into_iter().flat_map(Result::unwrap).collect::<Vec<_>>(), seen)
    });
    // A push that a kill cut short is not repeated. It is there for `read_messages`.
    seen.extend(sessions.iter().flat_map(fetch));
    accepted.sort();
    seen.sort();
    assert_eq!((accepted.len(), seen.len()), (MESSAGES, MESSAGES));
    assert!(accepted == seen, "what was seen is not what was accepted");
    assert_eq!(client.health().unwrap().waiting, 0);
}
