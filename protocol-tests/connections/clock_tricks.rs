//! Clients that feign distance or outages to gain time, and honest ones that look like them.

use std::time::Duration;

use matchline_protocol_tests::*;

/// Asks bob and then ann for a line, and shows each reply in a frame.
const REFEREE: &str = "
for name in ['bob', 'ann']:
    seat = str(opening['players'].index(name))
    say(send={seat: ['go']}, ask={seat: {}}, frames=[{'text': 'asking ' + name}])
    hear()
say(end={'scores': [0, 0], 'reason': 'done'})
";
const GRACE_MS: u64 = 2000;
const BANK_MS: u64 = 200;

/// Rated matches, in which ann can resume.
struct Ladder {
    server: Server,
    ann_token: String,
    bob: Client,
    _folder: GameFolder,
}

/// One of ann's sessions.
struct Session {
    client: Client,
    secret: String,
    /// The lines that count for resuming.
    got: usize,
}

impl Session {
    fn until(&mut self, pattern: &str) -> String {
        loop {
            let line = self.client.line().unwrap();
            self.got += usize::from(!line.starts_with("@ping"));
            if fits(pattern, &line) {
                return line;
            }
        }
    }
}

impl Ladder {
    fn start(bind: &str) -> Self {
        let folder = GameFolder::duel("seats = 2", REFEREE);
        let server = Server::with_config(&format!(
            "listen.bind = '{bind}'\nlimits.grace = '{GRACE_MS}ms'\n\
             games.duel = {{ folder = {:?}, time = {BANK_MS}, delay = 0 }}",
            folder.path
        ));
        let mut bob = server.client();
        bob.send("@register bob");
        bob.expect("@ok *");
        let ann_token = server.tool("player token ann").success();
        Self {
            server,
            ann_token,
            bob,
            _folder: folder,
        }
    }

    /// Ready when bob has been asked for his line.
    fn begin_match(&mut self) -> Session {
        let mut client = self.server.client();
        client.send(&format!("@login ann {}\n@resumable", self.ann_token.trim()));
        let granted = client.until("@ok secret=*");
        let secret = granted.split([' ', '=']).nth(2).unwrap().into();
        let mut ann = Session {
            client,
            secret,
            got: 0,
        };
        ann.client.send("@play duel");
        self.bob.send("@play duel");
        ann.until("@start *");
        self.bob.until("go");
        ann
    }

    /// Ann reads her prompt, drops out to think for longer than her bank, and comes back with her
    /// reply. Returns the ms that this gains her.
    fn feign_outage(&mut self) -> u64 {
        let mut ann = self.begin_match();
        self.bob.send("a line");
        ann.until("go");
        drop(ann.client);
        self.outlast_the_bank();
        let mut resumed = self.server.client();
        resumed.send(&format!("@resume {} {}\na line", ann.secret, ann.got));
        self.anns_free_ms_at_the_end()
    }

    fn anns_free_ms_at_the_end(&mut self) -> u64 {
        let end = self.bob.until("@end *");
        let id = end.split([' ', '=']).nth(2).unwrap();
        let seat = json(&self.server, &format!("/api/matches/{id}/seats/ann"));
        let exchanges = seat["exchanges"].as_array().unwrap().iter();
        exchanges
            .filter(|exchange| exchange["kind"] == "outage")
            .map(|outage| outage["ms"].as_u64().unwrap())
            .sum()
    }

    fn outlast_the_bank(&self) {
        let mut witness = self.server.client();
        witness.send(&format!(
            "@play pentago vs=house time={} startup=0",
            4 * BANK_MS
        ));
        witness.until("@end *timeout*");
    }

    /// Feigns outages in that many matches, which gain two graces in all, and nothing in the last.
    fn assert_two_graces_are_gained_in(&mut self, matches: usize) {
        let gains = Vec::from_iter((0..matches).map(|_| self.feign_outage()));
        assert!(gains[0] > BANK_MS && gains[matches - 1] == 0, "{gains:?}");
        // Each gain is rounded to a whole ms.
        let rounding = gains.iter().filter(|&&gain| gain > 0).count() as u64;
        let total: u64 = gains.iter().sum();
        assert!(
            (2 * GRACE_MS - rounding..=2 * GRACE_MS).contains(&total),
            "{gains:?}"
        );
    }

    /// Cuts ann off before her prompt, for longer than her bank. `cut` may keep her connection.
    fn assert_costs_nothing(&mut self, cut: impl FnOnce(Client) -> Option<Client>) {
        let ann = self.begin_match();
        let resume = format!("@resume {} {}", ann.secret, ann.got);
        let _kept = cut(ann.client);
        self.bob.send("a line");
        self.outlast_the_bank();

        let live = json(&self.server, "/api/matches?live=true");
        let id = &live["matches"][0]["match"];
        let path = format!("/api/matches/{id}/frames");
        let frames = fetch(&self.server, &path);
        assert!(frames.contains("asking bob") && !frames.contains("asking ann"));
        let mut ann = self.server.client();
        ann.send(&resume);
        ann.until("go");
        ann.send("a line");
        ann.until("@end *reason=done*");
        assert!(self.anns_free_ms_at_the_end() > BANK_MS);
        assert!(fetch(&self.server, &path).contains("asking ann"));
    }
}

#[test]
fn feigned_outages_in_twenty_rated_matches_gain_two_graces_and_a_missed_prompt_is_still_free() {
    let mut ladder = Ladder::start("127.0.0.1");
    ladder.assert_two_graces_are_gained_in(20);
    ladder.assert_costs_nothing(|mut client| {
        client.end_input();
        client.rest();
        None
    });
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs a network namespace; .ci/run runs it"]
fn in_own_network_a_prompt_that_is_lost_on_the_way_is_free_when_both_graces_are_used() {
    in_own_network(|| {
        let mut ladder = Ladder::start(OWN_ADDRESS);
        ladder.assert_two_graces_are_gained_in(8);
        ladder.assert_costs_nothing(|mut client| {
            client.lose_all_packets();
            Some(client)
        });
    });
}

#[test]
#[ignore = "needs a network namespace; .ci/run runs it"]
fn in_own_network_late_pongs_count_as_distance_only_behind_a_listed_proxy() {
    in_own_network(|| {
        let listed = format!("'{OWN_ADDRESS}'");
        for (proxies, delay) in [("", 50), (listed.as_str(), 300)] {
            let server = Server::with_config(&format!(
                "listen.bind = '{OWN_ADDRESS}'\nweb.proxies = [{proxies}]"
            ));
            let holds_back_pongs = Proxy::to(server.address("lobby"));
            holds_back_pongs.delay(Duration::from_millis(150));
            let mut far = server.adapter_at(
                &holds_back_pongs.address,
                "tankode --name far -- matchline bot tankode",
            );
            far.stderr.until("*waiting*");
            let mut near = server.client();
            near.send("@register near\n@play tankode");
            assert_fits(&near.until("@start *"), &format!("* delay={delay} *"));
            near.send("@who");
            near.until("@info text=far plays tankode in match 1 (round trip * ms)");
        }
    });
}
