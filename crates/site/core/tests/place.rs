use hedgerow_core::place::{Host, Position, rank};

fn paragraph(parent: u32, text: u32) -> Host {
    Host { paragraph: true, text, parent, ..Host::default() }
}

fn ranked(hosts: &[Host]) -> Vec<usize> {
    rank(hosts, Position::Early).collect()
}

#[test]
fn takes_the_second_paragraph_of_the_heaviest_text() {
    let hosts = [paragraph(0, 80), paragraph(1, 400), paragraph(1, 300), paragraph(1, 300)];
    assert_eq!(ranked(&hosts), [2, 3, 0]);
}

#[test]
fn side_text_comes_last_however_long() {
    let side = Host { in_side: true, ..paragraph(0, 2000) };
    assert_eq!(ranked(&[side, side, paragraph(1, 30)])[0], 2);
}

#[test]
fn prefers_a_plain_paragraph_nearby_but_not_far_down() {
    let linked = Host { has_children: true, ..paragraph(0, 300) };
    assert_eq!(ranked(&[linked, linked, paragraph(0, 300)])[0], 2);
    assert_eq!(ranked(&[[linked; 20].as_slice(), &[paragraph(0, 300)]].concat())[0], 1);
}

#[test]
fn blocks_count_only_where_paragraphs_hold_little() {
    let block = Host { paragraph: false, ..paragraph(1, 1500) };
    assert_eq!(ranked(&[paragraph(0, 20), block]), [1, 0]);
    assert_eq!(ranked(&[paragraph(0, 300), paragraph(0, 300), block]), [1]);
    assert!(ranked(&[paragraph(0, 0)]).is_empty());
}

#[test]
fn the_other_positions_aim_at_the_first_contact_or_the_end_of_what_is_read() {
    let best = |hosts: &[Host], position| rank(hosts, position).next().unwrap();
    let mut hosts = vec![paragraph(0, 300); 8];
    hosts.push(Host { in_side: true, ..paragraph(1, 300) });
    assert_eq!(Position::ALL.map(|position| best(&hosts, position)), [1, 7, 7]);
    hosts[4..].iter_mut().for_each(|host| host.follows_contact = true);
    assert_eq!(Position::ALL.map(|position| best(&hosts, position)), [1, 4, 7]);
    assert_eq!(best(&[paragraph(0, 1000); 100], Position::Last), 20);
}

#[test]
fn an_article_in_sections_gets_it_ahead_of_the_cut_though_a_later_one_is_heavier() {
    let section = |parent, count| vec![Host { in_main: true, ..paragraph(parent, 400) }; count];
    let sections: Vec<_> = (0..6).flat_map(|parent| section(parent, 2)).collect();
    assert!(ranked(&[sections, section(9, 20)].concat())[0] < 4);
    // Text outside the article does not count, however much of it comes first.
    let teasers: Vec<_> = (0..12).map(|parent| paragraph(parent, 400)).collect();
    assert_eq!(ranked(&[teasers, section(20, 20)].concat())[0], 13);
}

#[test]
fn a_cell_or_a_lead_will_do_only_if_it_holds_an_article() {
    let cell = |parent, text| Host { in_cell: true, ..paragraph(parent, text) };
    assert!(ranked(&[cell(0, 200), cell(1, 200), cell(2, 200)]).is_empty());
    assert_eq!(ranked(&[cell(0, 200); 3]), [1, 2]);
    assert_eq!([300, 900].map(|text| ranked(&[paragraph(0, text)]).len()), [0, 1]);
    assert_eq!(ranked(&[paragraph(0, 900), paragraph(0, 900)]), [1, 0]);
}
