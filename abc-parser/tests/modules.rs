//! Whole files: the tables, labels, headers, and files as they are really saved.

mod common;

use abc_parser::{Directive, Header, Instruction, Item, Kind, Label, Module, parse, parse_header};
use common::{HEADER, descriptions, every_mnemonic};

fn module(body: &str) -> Module {
    parse(format!("{HEADER}{body}").as_bytes()).unwrap()
}

fn mentions(module: &Module, line: usize) -> Vec<Label> {
    let mut labels = Vec::new();
    module.lines()[line].for_each_label(|label| labels.push(label));
    labels
}

#[test]
fn every_mnemonic_prints_as_it_was_read() {
    let source = every_mnemonic();
    assert_eq!(parse(source.as_bytes()).unwrap().to_string(), source);
}

#[test]
fn stack_effects_count_by_operands_that_exist() {
    for description in descriptions() {
        for (_, count) in description.effect.split(' ').filter_map(|term| term.split_once('*')) {
            assert!(count.is_empty() || description.operands.contains(&count), "{}", description.mnemonic);
        }
    }
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let source = every_mnemonic();
    let expected = parse(source.as_bytes()).unwrap();
    for saved in [source.replace('\n', "\r\n"), format!("\u{feff}{source}"), source.trim_end().to_owned()] {
        assert_eq!(parse(saved.as_bytes()).unwrap(), expected);
    }
}

#[test]
fn equal_lines_share_an_item_and_keep_their_numbers() {
    let module = module("\tpop_a 1\n\n| comment\n\tpop_a 1\nend rtn | done\n");
    let lines: Vec<_> =
        module.lines().iter().skip(2).map(|line| format!("{} {}", line.number, module.display(line.item))).collect();
    assert_eq!(lines, ["3 pop_a 1", "6 pop_a 1", "7 end", "7 rtn"]);
    assert_eq!(module.items().len(), module.lines().len() - 1);
}

#[test]
fn a_bar_starts_a_comment_only_between_operands() {
    let module = module(".inline || | or\n\tjmp e_StdBool_s|| | or\n\tpushC '|' |'\n.n 1 _ |none\n");
    assert_eq!(module.to_string(), format!("{HEADER}.inline ||\n\tjmp e_StdBool_s||\n\tpushC '|'\n.n 1 _\n"));
}

#[test]
fn items_list_their_labels_but_not_placeholders_or_c_symbols() {
    let module = module(".record r a{a} 2 0 inner \"R\"\n.n 1 _ ea\n\tcentry c_name r \"I:I\"\n.start _nostart_\n");
    let names = |line| mentions(&module, line).into_iter().map(|label| module.name(label)).collect::<Vec<_>>();
    assert_eq!([2, 3, 4, 5].map(names), [vec!["r", "inner"], vec!["ea"], vec!["r"], vec![]]);
    assert_eq!(module.label_count(), 3);
}

#[test]
fn a_new_local_label_replaces_the_old_one_in_later_lines() {
    let module = module(&format!("l\n\tjmp l\n{}", ".newlocallabel l\nl\n\tjmp l\n".repeat(2)));
    let labels: Vec<_> = (2..module.lines().len()).map(|line| module.name(mentions(&module, line)[0])).collect();
    assert_eq!(labels, ["l", "l", "l,1", "l,1", "l,1", "l,2", "l,2", "l,2"]);
    assert!(parse(format!("{HEADER}.newlocallabel l\n\tjmp l,1").as_bytes()).is_err());
}

#[test]
fn the_header_is_read_without_the_code() {
    let header = ".comp 920 000111000000000\n.start __Main_Start\n.depend \"StdInt\" \"20240101\"\n.depend \"Data.List\"\n\
        .impobj \"glue.o\"\n.implib \"libm\"\n.endinfo\n\n.module m_Main \"Main\"\n";
    let expected = Header {
        version: 920,
        options: "000111000000000".into(),
        name: Some("Main".into()),
        start: Some("__Main_Start".into()),
        depends: vec!["StdInt".into(), "Data.List".into()],
        objects: vec!["glue.o".into()],
        libraries: vec!["libm".into()],
    };
    assert_eq!(parse(header.as_bytes()).unwrap().header(), &expected);
    assert_eq!(parse_header(format!("{header}\tnot code").as_bytes()).unwrap(), expected);
    assert!(!expected.is_64_bit());
}

#[test]
fn a_real_takes_one_slot_in_a_64_bit_file() {
    let module = parse(b".comp 920 000111000010000\n.endinfo\n.d 0 3 rf\n\trtn").unwrap();
    assert!(module.header().is_64_bit());
    let Item::Directive(Directive::D { layout }) = &module.lines()[2] else { panic!("not a .d") };
    assert_eq!((layout.b, &*layout.kinds), (3, &[Kind::Real, Kind::File][..]));
    assert_eq!(module.lines()[3], Item::Instruction(Instruction::Rtn));
}

#[test]
fn a_damaged_file_gives_errors_or_a_module_that_prints_back() {
    const NOISE: &[u8] = b" \t\r\n\0\"'\\|._-:[]*0189xoeEAF\x80\xc3\xff";
    let source = every_mnemonic() + ".newlocallabel l\n\tccall f \"GO*[4]r-I\"\n\tpushR 0x1F\n\tpushC '\\101'\n";
    let lines: Vec<_> = source.lines().collect();
    let mut random = fastrand::Rng::with_seed(920);
    let (mut accepted, mut refused) = (0, 0);
    for _ in 0..20_000 {
        let mut bytes = format!("{HEADER}{}", lines[random.usize(..lines.len())]).into_bytes();
        let first = if random.u8(..10) == 0 { 0 } else { HEADER.len() };
        for _ in 0..random.usize(1..4) {
            let start = random.usize(first..=bytes.len());
            let end = bytes.len().min(start + random.usize(..3));
            bytes.splice(start..end, (0..random.usize(..3)).map(|_| NOISE[random.usize(..NOISE.len())]));
        }
        match parse(&bytes) {
            // Printing gives text, so it keeps the bytes of a descriptor's name only if they are ASCII.
            Ok(module) if bytes.is_ascii() && !module.to_string().contains(".newlocallabel") => {
                let printed = module.to_string();
                assert_eq!(parse(printed.as_bytes()).map(|again| again.to_string()), Ok(printed));
                accepted += 1;
            }
            Ok(module) => assert!(module.to_string().starts_with(".comp")),
            Err(errors) => {
                assert!(errors.render("damaged.abc", &bytes).contains("damaged.abc"));
                refused += 1;
            }
        }
    }
    assert!(accepted > 1000 && refused > 1000, "{accepted} accepted, {refused} refused");
}

#[test]
fn an_int_that_does_not_fit_becomes_a_stop() {
    for line in
        ["pushI 4294967296", "buildI 4294967296", "fillI 4294967296 0", "eqI_a 4294967296 0", "eqI_b 4294967296 0"]
    {
        let module = abc_parser::parse(format!(".comp 920 0\n.endinfo\n\t{line}\n").as_bytes()).unwrap();
        assert_eq!(module.to_string(), ".comp 920 0\n.endinfo\n.wide_int 4294967296\n\thalt\n");
    }
}
