use super::naming::Registered;
use super::*;

const CANVAS: &str = "\u{feff}Student,ID,SIS User ID,SIS Login ID,Section,Project (77)\r\n\
    ,,,,,Manual Posting\r\n    Points Possible,,,,,50.00\r\n\
    \"Brontë, Léa\",31,007001,lea.bronte@school.example,A,\r\n\
    \"D'Arcy, Tom\",32,,tdarcy,A,\r\n\
    \"Student, Test\",39,,0123456789abcdef0123456789abcdef01234567,A,\r\n";
const MOODLE: &str = "First name,Last name,ID number,Email address,Groups\n\
    Min,Li,01,min.li@school.example,Red Team\n\
    Min,Li,02,min.li@abroad.example,\n\
    Óscar,Paz,03,opaz@school.example,red team\n";

#[derive(Default)]
struct Server(Registered);

impl Server {
    /// `flags` may have `name=COLUMN`, `team=COLUMN` and `same`, with commas between them.
    fn import(&mut self, list: impl AsRef<[u8]>, flags: &str) -> Result<ImportReport, String> {
        let flag = |key| {
            flags
                .split(',')
                .find_map(|it| it.strip_prefix(key))
                .map(String::from)
        };
        let mut options = ImportOptions {
            same_people: flag("same").is_some(),
            ..ImportOptions::default()
        };
        options.columns.name = flag("name=");
        options.columns.team = flag("team=");
        let Enrolment { accounts, report } =
            Enrolment::plan(list.as_ref(), &options, &self.0, None, 0)
                .map_err(|error| error.to_string())?;
        self.0
            .extend(accounts.into_iter().map(|it| (it.name, it.details)));
        Ok(report)
    }

    /// Each row's name and display name, with a `+` if it gets a token.
    fn names(&mut self, list: impl AsRef<[u8]>, flags: &str) -> Vec<String> {
        let report = self.import(list, flags).unwrap();
        let describe = |it: enrolment::Placement| {
            let mark = if it.earlier_name.as_ref() == Some(&it.name) {
                ""
            } else {
                "+"
            };
            format!("{mark}{}={}", it.name, it.display_name.unwrap_or_default())
        };
        report.placements.into_iter().map(describe).collect()
    }

    fn error(&mut self, list: impl AsRef<[u8]>, flags: &str) -> String {
        self.import(list, flags).map(drop).unwrap_err()
    }
}

#[test]
fn a_list_is_read_however_a_spreadsheet_saved_it() {
    let tabs = "\u{feff}name\tdisplay name\r\njose\tGarcía, José\r\nann\t\r\n";
    let utf16: Vec<_> = tabs.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let semicolons = "sep=;\r\nClass of 2030;;\r\n\r\nNo.; Display_Name ;NAME\r\n\
                      1;García,  José; jose \r\n;;\r\n2;;ann\r\n";
    for saved in [
        "name,display name\njose,\"García, José\"\nann,".as_bytes(),
        semicolons.as_bytes(),
        tabs.as_bytes(),
        &utf16,
    ] {
        assert_eq!(
            Server::default().names(saved, ""),
            ["+jose=García, José", "+ann="]
        );
    }
    assert_eq!(Server::default().names("Name\rann\r", ""), ["+ann="]);
}

#[test]
fn a_stray_quote_drops_nobody() {
    for list in [
        "name,notes\nann,\"late\nbob,\ncy,",
        "name,display name\nann,\"Ann\nbob,\"Bob\ncy,Cy",
    ] {
        let error = Server::default().error(list, "");
        assert!(error.contains("line 2: a double quote takes in"), "{list}");
    }
    let list = "name,notes\nann,\"two,\nlines\"\nbob,5\" disk";
    assert_eq!(Server::default().names(list, ""), ["+ann=", "+bob="]);
}

#[test]
fn every_mistake_names_its_line() {
    let error = |list: &[u8]| Server::default().error(list, "");
    let all = error(
        "name,display name\nann,A\n\nANN,B\nJosé,C\n,D\nbob,García, José\nguest-1,E".as_bytes(),
    );
    for mistake in [
        "line 4: ANN is on line 2 too",
        "line 5: ",
        "line 6: its name is empty",
        "line 7: it has more cells",
        "line 8: names",
    ] {
        assert!(all.contains(mistake), "{all}");
    }
    assert!(error(b"name,display name\njose,Jos\xe9").contains("CSV UTF-8"));
    assert!(error(b"student\nann").contains("no column headed `name`"));
    assert!(error(b"email,id\na@x,1\nb@x,01").contains("line 3: this person is on line 2 too"));
    assert!(
        Server::default()
            .error(MOODLE, "team=Group")
            .contains("choose one of \"First name\"")
    );
}

#[test]
fn an_export_keeps_its_ids_and_loses_the_rows_that_are_nobody() {
    let mut server = Server::default();
    let report = server.import(CANVAS, "").unwrap();
    let lines: Vec<_> = report.passed_over.iter().map(|row| row.line).collect();
    assert_eq!(lines, [2, 3, 6]);
    assert!(
        report
            .columns
            .contains(&("not used".into(), vec!["Project (77)".into()]))
    );
    assert_eq!(
        report.tokens.csv_heading(),
        "name,display name,token,link,Student,ID,SIS User ID,SIS Login ID,Section\n"
    );
    let rows = report.tokens.csv_rows();
    assert!(
        rows.contains(",\"Brontë, Léa\",31,007001,lea.bronte@school.example,A\n"),
        "{rows}"
    );
    assert_eq!(
        server.names(CANVAS, ""),
        ["lea.bronte=Brontë, Léa", "tdarcy=D'Arcy, Tom"]
    );

    let by_student = ["+bronte-lea=Brontë, Léa", "+darcy-tom=D'Arcy, Tom"];
    assert_eq!(Server::default().names(CANVAS, "name=student"), by_student);
    let without_logins = "Student,ID,Section\n\"Brontë, Léa\",31,A\n\"Student, Test\",39,A";
    assert_eq!(Server::default().names(without_logins, ""), by_student[..1]);
    let full_names = "Name,E-mail\nAda King,ada@school.example";
    assert_eq!(Server::default().names(full_names, ""), ["+ada=Ada King"]);
}

#[test]
fn two_people_with_one_name_get_two_and_keep_them_in_any_order() {
    let mut server = Server::default();
    assert_eq!(
        server.names(MOODLE, ""),
        ["+min.li=Min Li", "+min.li-2=Min Li", "+opaz=Óscar Paz"]
    );
    let later = "First name,Last name,ID number,Email address\n\
        Min,Li,9,min.li@new.example\nMin,Li,2,moved@abroad.example\nMin,Lee,1,min.li@school.example";
    assert_eq!(
        server.names(later, ""),
        ["+min.li-3=Min Li", "min.li-2=Min Li", "min.li=Min Lee"]
    );
}

#[test]
fn nobody_inherits_a_name_that_is_or_may_be_another_persons() {
    let mut server = Server::default();
    server.names("email,id\njack@school.example,1", "");
    server.names("name,display name\nann,Ann", "");
    for flags in ["", "same"] {
        for next_year in [
            "email,id\njack@school.example,2",
            "name,email\njack,other@school.example",
        ] {
            assert!(
                server
                    .error(next_year, flags)
                    .contains("line 2: jack belongs to someone else")
            );
        }
    }
    for in_doubt in [
        "name,display name\njack,Jacqueline",
        "name,display name,id\nann,Ann,5",
    ] {
        assert!(server.error(in_doubt, "").contains("--same-people"));
        assert!(
            server
                .import(in_doubt, "same")
                .unwrap()
                .tokens
                .rows
                .is_empty()
        );
    }
    assert!(
        server
            .error("name,id\nann,6", "same")
            .contains("someone else")
    );
    assert!(
        server
            .error("name,id\njack,2", "same")
            .contains("someone else")
    );
}

#[test]
fn an_id_alone_does_not_make_two_people_one() {
    let heading = "ID,Full name,Email,Student ID\n";
    for next_year in [
        "1,Una Ek,una@school.example,",
        "1,Jack Smith,jack@school.example,800",
    ] {
        let mut server = Server::default();
        server.names(format!("{heading}1,Jack Smith,jack@school.example,700"), "");
        let list = format!("{heading}{next_year}");
        let error = server.error(&list, "");
        assert!(error.contains("line 2: jack has this ID too"), "{error}");
        assert!(server.names(&list, "same")[0].starts_with("jack="));
    }
}

#[test]
fn a_name_that_got_a_number_raises_no_doubt() {
    let mut server = Server::default();
    let list = "name,id\nann,1\nann,2";
    assert_eq!(server.names(list, ""), ["+ann=", "+ann-2="]);
    assert_eq!(server.names(list, ""), ["ann=", "ann-2="]);
}

#[test]
fn nobody_gets_a_number_who_could_not_be_known_again() {
    for list in ["login\nann b\nann-b", "name,email\nann,a@x\nann,b@x"] {
        let error = Server::default().error(list, "");
        assert!(error.contains("is on line 2 too"), "{error}");
    }
}

#[test]
fn a_later_list_with_fewer_columns_takes_no_id_away() {
    let mut server = Server::default();
    server.names(CANVAS, "");
    let teams = "Email,Section,Team\nlea.bronte@school.example,B,Red";
    let tokens = server.import(teams, "team=team").unwrap().tokens.csv_rows();
    let columns = ",\"Brontë, Léa\",31,007001,lea.bronte@school.example,B,\
                   lea.bronte@school.example,Red\n";
    assert!(tokens.ends_with(columns), "{tokens}");
    let team = &server.0[&"red".parse().unwrap()];
    assert_eq!(team.people[0].id(), Some("007001"));
}

#[test]
fn a_missing_pseudonym_is_not_replaced_by_the_real_name() {
    let list = "Full name,ID,Alias\nUna Ek,1,owl\nJack Smith,2,";
    let error = Server::default().error(list, "name=alias");
    assert!(error.contains("line 3: its name is empty"), "{error}");
}

#[test]
fn a_list_past_its_limits_is_refused() {
    let error = |list: String| Server::default().error(list, "");
    let long_heading = format!("email{}\nann@school.example", "-".repeat(100));
    assert!(error(long_heading).contains("line 1: the heading"));
    assert!(error(format!("name\n{}", "a\n".repeat(100_001))).contains("100000 rows"));
}

#[test]
fn a_team_has_one_name_and_each_member_a_token() {
    let mut server = Server::default();
    server.names(MOODLE, "");
    let report = server.import(MOODLE, "team=groups").unwrap();
    assert_eq!(crate::report::list(&report.vacated), "min.li, opaz");
    assert_eq!(report.tokens.rows.len(), 2);
    let in_teams = ["red-team=Min Li", "min.li-2=Min Li", "red-team=Óscar Paz"];
    assert_eq!(server.names(MOODLE, "team=groups"), in_teams);
    assert_eq!(server.names(MOODLE, ""), in_teams);

    let unknowable = "login,email,Groups\nann,ann@school.example,Blue\nbob,,Blue";
    let error = server.error(unknowable, "team=groups");
    assert!(
        error.contains("line 3: a team's member needs an id"),
        "{error}"
    );
    let strangers = "email,Groups\nnew@school.example,Red Team";
    assert!(
        server
            .error(strangers, "team=groups")
            .contains("red-team is taken")
    );
    let changed = MOODLE.replace("red team", "") + "Una,Ek,04,una@school.example,RED TEAM";
    assert_eq!(
        server.names(changed, "team=groups")[2..],
        ["+opaz-2=Óscar Paz", "+red-team=Una Ek"]
    );
    let team = &server.0[&"red-team".parse().unwrap()];
    let ids: Vec<_> = team.people.iter().filter_map(|it| it.id()).collect();
    assert_eq!(
        (team.display_name.as_deref(), &ids[..]),
        (Some("Red Team"), &["01", "04"][..])
    );
}
