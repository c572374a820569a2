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
