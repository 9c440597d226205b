//! What the linker and other tools see in our ELF files.

use crate::build::*;
use crate::same_code::assemble;
use codegen_thumb2::abi::VERSION_SYMBOL;
use codegen_thumb2::abi::frame::FrameLayout;
use codegen_thumb2::abi::frame_map::{FrameMap, INDEX_SECTION, TABLE_SECTION};
use codegen_thumb2::isa::Reg;
use codegen_thumb2::object::{Item, Object, Prefix, Word};
use object::{Object as _, ObjectSection, ObjectSymbol};

#[test]
fn another_runtime_fails_to_link() {
    let (elf, text) = write_checked(only_main(vec![RETURN]));
    for elf in [elf, assemble(&text)] {
        assert!(
            link(&elf, "another_version").unwrap_err().contains(&format!("undefined reference to `{VERSION_SYMBOL}'"))
        );
    }
}

#[test]
fn an_empty_object_is_valid() {
    let (elf, _) = write_checked(Object::default());
    assert!(inspect("readelf", &["--all"], &elf).contains(".symtab"));
}

#[test]
fn gnu_as_agrees_with_our_attributes() {
    let (elf, _) = write_checked(only_main(vec![RETURN]));
    let source = ".cpu cortex-a7; .fpu vfpv3-d16; .eabi_attribute Tag_ABI_VFP_args, 1\n";
    let [ours, theirs] = [elf, assemble(source)].map(|elf| inspect("readelf", &["--arch-specific"], &elf));
    assert!(ours.contains("Tag_ABI_VFP_args: VFP registers") && ours.contains("Tag_DIV_use"), "{ours}");
    assert_eq!(ours.lines().find(|line| !theirs.contains(line)), None);
}

#[test]
fn symbols_cover_code_alone_and_unused_ones_are_left_out() {
    let mut object = Object::default();
    let [_, local, external] = ["unused", "local", "external"].map(|name| symbol(&mut object, name));
    let items = vec![Item::Constant(Reg::R0, Word::Address(external, 0)), RETURN];
    object.code.push(function(local, Prefix::Words(vec![Word::Number(1)]), items));
    let listing = inspect("nm", &["--portability"], &write_checked(object).0);
    let symbols: Vec<_> = listing.lines().map(str::trim_end).collect();
    assert_eq!(symbols, [&format!("{VERSION_SYMBOL} U"), "external U", "local t 4 4"]);
}

#[test]
fn frame_maps_survive_the_link_with_their_return_addresses() {
    let mut object = Object::default();
    let [main, increment] = ["main", "increment"].map(|name| symbol(&mut object, name));
    let frame = FrameLayout { words: 2, return_slot: 1, pointers: [0].into_iter().collect(), ..FrameLayout::default() };
    let call = [Item::Call(increment), Item::Safepoint(Box::new(frame.clone()))];
    object.code.push(function(main, Prefix::None, [&call[..], &idle(6), &call, &[RETURN]].concat()));
    let program = link(&write_checked(object).0, VERSION_SYMBOL).unwrap();

    let file = object::File::parse(&program[..]).unwrap();
    let expected = FrameMap::encode([(4, &frame), (14, &frame)]);
    let (index, table) = (file.section_by_name(INDEX_SECTION).unwrap(), file.section_by_name(".rodata").unwrap());
    assert_eq!(table.data().unwrap(), expected.table, "{TABLE_SECTION}");
    let code = file.symbol_by_name("main").unwrap().address() as u32 & !1;
    let entry = [code + expected.index[0].code, table.address() as u32 + expected.index[0].table];
    assert_eq!(index.data().unwrap(), entry.map(u32::to_le_bytes).as_flattened());
}
