//! From a course system's export to the sheet that goes back into it.

use std::fs;

use matchline_protocol_tests::{Browser, Server, assert_fits, unzip, zip_of};

use super::school::{hand_in, import, log_in};
use crate::organising::course::{Course, FAR_AHEAD};

const EXPORT: &str = "\u{feff}First name,Last name,ID number,Email address,Groups\n\
    Åsa,Öberg,0001,asa@school.example,Blue Team\n\
    =Bo,Li,0002,bo@school.example,Blue Team\n\
    Cy,Crash,0003,crash@school.example,\n\
    Di,Fail,0004,fail@school.example,\n\
    Ed,Late,0005,late@school.example,\n\
    Flo,Away,0006,away@school.example,\n";
const WINNER: &str = r#"while read -r deal; do echo "${deal#deal }" | tail -c 4; done"#;

/// The token in the last row of `tokens.csv` that has this address.
fn token_for(server: &Server, person: &str) -> String {
    let tokens = fs::read_to_string(server.path("tokens.csv")).unwrap();
    let row = tokens
        .lines()
        .rfind(|row| row.contains(&format!(",{person}@school")));
    let link = row
        .unwrap()
        .split(',')
        .find(|cell| cell.contains("/#/join/"));
    link.unwrap().rsplit('/').next().unwrap().into()
}

/// Without the times.
fn marks(course: &Course, tournament: &str) -> String {
    let file = course.server.path("marks.csv");
    course.order(&format!("marks {tournament} {}", file.display()));
    let without_time = |line: &str| line.split(",20").next().unwrap().to_owned() + "\n";
    fs::read_to_string(file)
        .unwrap()
        .lines()
        .map(without_time)
        .collect()
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn each_person_has_a_row_that_says_what_a_zero_means() {
    let course = Course::with_students(&[]);
    let server = &course.server;
    import(server, EXPORT, "--team groups");
    let browser = |person| Browser::bearing(server, &token_for(server, person));
    hand_in(&browser("asa"), "duel", &[("main.sh", "exit 1")]);
    hand_in(&browser("bo"), "duel", &[("main.sh", WINNER)]);
    let crashing = r#"read -r deal; [ "$MATCHLINE_SEED" = 0 ] && echo 0 && cat"#;
    hand_in(&browser("crash"), "duel", &[("main.sh", crashing)]);
    hand_in(&browser("fail"), "duel", &[("main.sh", "exit 1")]);
    course.announce_privately("final", "--games 2 --deadline now");
    course.order("create open --game duel --format gauntlet --baseline base --hosted --games 2 --deadline now");
    hand_in(&browser("late"), "duel", &[("main.sh", WINNER)]);
    let lacking = "*No working bot: away (nothing handed in), fail (broken), late (late).*";
    assert_fits(&course.order("status final"), lacking);
    assert_fits(
        &server.tool("tournament marks final x.csv").failure(1),
        "*final is open*",
    );

    let expected = "\u{feff}First name,Last name,ID number,Email address,Groups,\
        name,points,out of,status,faults,version,handed in\n\
        Flo,Away,0006,away@school.example,,away,0,2,absent,,,\n\
        Åsa,Öberg,0001,asa@school.example,Blue Team,blue-team,2,2,played,,2\n\
        '=Bo,Li,0002,bo@school.example,Blue Team,blue-team,2,2,played,,2\n\
        Cy,Crash,0003,crash@school.example,,crash,0,2,broken,2,1\n\
        Di,Fail,0004,fail@school.example,,fail,0,2,broken,,,\n\
        Ed,Late,0005,late@school.example,,late,0,2,late,,,\n";
    for tournament in ["final", "open"] {
        course.play(tournament);
        assert_eq!(marks(&course, tournament), expected, "{tournament}");
        assert_fits(&course.order(&format!("status {tournament}")), lacking);
    }
    course.order("clone open same");
    course.play("same");
    assert_eq!(marks(&course, "same"), expected);
    let workbook = server.path("marks.xlsx");
    course.order(&format!("marks final {}", workbook.display()));
    let texts = &unzip(&fs::read(workbook).unwrap())["xl/sharedStrings.xml"];
    assert_fits(texts, "*<t>Åsa</t>*");
    assert!(texts.contains("<t>0001</t>") && texts.contains("<t>=Bo</t>"));

    import(
        server,
        &format!("{EXPORT}Gus,New,0007,new@school.example,"),
        "",
    );
    course.order(&format!("extend final late {FAR_AHEAD}"));
    assert_fits(
        &marks(&course, "final"),
        "*,late,,,not finished,,,\n*,new,,,not entered,,,\n",
    );

    course.order("clone open again");
    assert_fits(
        &course.order("status again"),
        "*Estimate: *, for 4 matches if 2 take part, 1 at a time*",
    );
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn new_teams_and_newcomers_change_no_earlier_marks() {
    let course = Course::with_students(&[]);
    let server = &course.server;
    let alone = "ID number,Email address,Team\n\
        1,asa@school.example,\n2,bo@school.example,\n3,cy@school.example,\n4,di@school.example,Red\n";
    import(server, alone, "--team team");
    let browser = |person| Browser::bearing(server, &token_for(server, person));
    for person in ["asa", "cy", "di"] {
        hand_in(&browser(person), "duel", &[("main.sh", WINNER)]);
    }
    server.tool("player ban cy").success();
    course.announce_privately("final", "--games 2 --deadline now");
    hand_in(&browser("bo"), "duel", &[("main.sh", "exit 1")]);
    course.play("final");
    let before = "*\n1,*,asa,2,2,played,1\n2,*,bo,0,2,broken,,\n3,*,cy,,,not entered,,\n";
    assert_fits(
        &marks(&course, "final"),
        &format!("{before}4,*,Red,2,2,played,1\n"),
    );

    let regrouped = "ID number,Email address,Team\n1,asa@school.example,Blue\n\
        2,bo@school.example,Red\n4,di@school.example,Red\n\
        5,ed@school.example,Red\n6,flo@school.example,\n";
    import(server, regrouped, "--team team");
    let newcomers = "6,*,flo,,,not entered,,\n4,*,Red,2,2,played,1\n5,*,Red,,,not entered,,\n";
    assert_fits(&marks(&course, "final"), &format!("{before}{newcomers}"));

    server.tool("player erase asa").success();
    let sheet = marks(&course, "final");
    assert_fits(
        &sheet,
        "*\n1,*,Blue,,,not entered,,\n*\n,,,erased,2,2,erased,,\n*",
    );
    assert!(!sheet.contains(",asa,"), "{sheet}");
}

#[test]
fn a_baseline_cannot_take_a_registered_name_or_one_with_a_space() {
    let server = Server::start("--slots 0");
    import(&server, EXPORT, "");
    let olga = Browser::bearing(&server, &server.new_account("olga", "organiser"));
    let add = |name: &str| {
        let path = format!("/api/bots/pentago?baseline=true&player={name}");
        olga.post(&path, zip_of(&[("main.py", "")]))
    };
    server.new_account("zed", "player");
    for name in ["asa", "ZED", "olga"] {
        assert_fits(&add(name).error(400), "*is already registered*");
    }
    assert_fits(&add("a%20b").error(400), r#"{"error":"player: *"#);
    assert_eq!([add("easy").status, add("easy").status], [202; 2]);
    let bots = olga.get("/api/console/bots").text();
    assert!(bots.contains("easy") && !bots.contains("asa"), "{bots}");
}

#[test]
fn a_member_of_a_team_sees_no_id_or_address_of_the_others() {
    let server = Server::start("--slots 0");
    import(&server, EXPORT, "--team groups");
    let page = |token: &str, name: &str| {
        Browser::bearing(&server, token)
            .get(&format!("/api/players/{name}"))
            .text()
    };
    let of_team = page(&token_for(&server, "asa"), "blue-team");
    assert!(of_team.contains("Bo Li"), "{of_team}");
    assert!(!of_team.contains("0002") && !of_team.contains("bo@"));
    assert!(page(&token_for(&server, "late"), "late").contains("0005"));
    assert!(page(&server.new_account("tess", "assistant"), "blue-team").contains("0002"));
}

#[test]
fn a_member_who_leaves_a_team_loses_its_token_and_the_others_keep_theirs() {
    let server = Server::start("--slots 0");
    let said = import(&server, EXPORT, "--team groups");
    assert_fits(
        &said,
        "Columns, names: Email address.\n*teams: Groups.\n*New players: 6*",
    );
    let [asa, bo] = ["asa", "bo"].map(|person| token_for(&server, person));
    let signed_in = Browser::visitor(&server).sign_in(&bo).unwrap();
    let said = import(
        &server,
        &EXPORT.replace("bo@school.example,Blue Team", "bo@school.example,"),
        "--team groups",
    );
    assert_fits(&said, "*Line 3 moves from blue-team to bo*");
    assert_eq!(signed_in.get("/api/me").status, 401);

    let server = server.crash_and_start_with("--slots 0");
    log_in(&server, "blue-team", &asa);
    log_in(&server, "bo", &token_for(&server, "bo"));
    let upload = |token| {
        Browser::bearing(&server, token).post("/api/bots/pentago", zip_of(&[("main.py", "")]))
    };
    assert_eq!([upload(&asa).status, upload(&bo).status], [202, 401]);
}

#[test]
fn another_person_under_a_taken_name_is_refused_and_a_dry_run_changes_nothing() {
    let server = Server::start("");
    let list = |id: &str| {
        format!("Student,SIS User ID,SIS Login ID\n\"Smith, Jack\",{id},jack.smith@school.example")
    };
    assert_fits(&import(&server, &list("001"), "--dry-run"), "*dry run*");
    assert_eq!(server.tool("player list --json").success(), "[]\n");
    import(&server, &list("001"), "");
    let token = token_for(&server, "jack.smith");

    fs::write(server.path("class.csv"), list("002")).unwrap();
    let refusal = server.tool(&format!(
        "player import {}",
        server.path("class.csv").display()
    ));
    assert_fits(
        &refusal.failure(1),
        "*line 2: jack.smith belongs to someone else*",
    );
    server.tool("player erase jack.smith").success();
    import(&server, &list("002"), "");
    assert_eq!(Browser::bearing(&server, &token).get("/api/me").status, 401);
    log_in(&server, "jack.smith", &token_for(&server, "jack.smith"));
}
