//! The formats of images, and the boards that no emulator has.

use super::{GREETING, HELLO, lm3s6965};
use crate::samples::{main_printing, refuses};
use crate::support::{Sandbox, project};

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

#[test]
fn intel_hex_holds_the_image_at_its_address() {
    let sandbox = Sandbox::with("main.abc", main_printing(1));
    // It crosses a multiple of 64k, and does not start at a whole record.
    sandbox.write("board.toml", lm3s6965("128k", "64k").replace("start = 0,", "start = 0x0800_fc08,"));
    for name in ["main.bin", "main.HEX"] {
        sandbox.tool("build main.abc --board board.toml -o").arg(name).assert().success();
    }
    sandbox.command("arm-none-eabi-objcopy").args(["-Iihex", "-Obinary", "main.HEX", "theirs"]).assert().success();
    assert_eq!(sandbox.read("theirs"), sandbox.read("main.bin"));
    assert!(sandbox.read("main.HEX").starts_with(b":020000040800F2\n:08FC0800"));
    assert!(!sandbox.path("main").exists() && !sandbox.path("main.bin.bin").exists());
    refuses(&mut sandbox.tool("build main.abc -o main.hex"), &["--board"]);
    refuses(&mut sandbox.tool("build main.abc --board board.toml -o main.uf2"), &["multiple of 256"]);
}

/// The numbers are those of the UF2 specification, and of the Pico SDK's `picobin.h`.
#[test]
fn a_pico_2_gets_uf2_with_the_block_that_its_rom_needs() {
    let sandbox = Sandbox::new();
    for name in ["hello.bin", "hello.uf2"] {
        sandbox.example(&format!("build --board pico2 -o {name}"), HELLO).assert().success();
    }
    let (image, uf2) = (sandbox.read("hello.bin"), sandbox.read("hello.uf2"));
    let count = image.len().div_ceil(256);
    assert_eq!(uf2.len(), count * 512);
    for (number, (block, page)) in (0..).zip(uf2.chunks(512).zip(image.chunks(256))) {
        let header =
            [0x0a32_4655, 0x9e5d_5157, 0x2000, 0x1000_0000 + 256 * number, 256, number, count as u32, 0xe48b_ff59];
        assert_eq!(words(&block[..32]), header);
        assert!(block[32..].starts_with(page) && words(&block[508..]) == [0x0ab1_6f30]);
    }
    let definition = [0xffff_ded3, 0x1021_0142, 0x1ff, 0, 0xab12_3579];
    assert!(words(&image[..4096]).windows(definition.len()).any(|words| words == definition));
}

/// Each of these machines has the same core as the board, and memory where the board has it.
#[test]
fn the_images_for_real_boards_run_on_like_machines() {
    let sandbox = Sandbox::new();
    for (board, machine) in
        [("microbit-v2", "mps2-an386"), ("nrf52840", "mps2-an386"), ("nucleo-f401re", "netduinoplus2")]
    {
        refuses(&mut sandbox.example(&format!("run --board {board}"), HELLO), &["no `qemu` machine"]);
        let description = std::fs::read_to_string(project(&format!("driver/boards/{board}.toml"))).unwrap();
        sandbox.write("board.toml", format!("qemu = '{machine}'\n{description}"));
        sandbox.example("run --board board.toml", HELLO).assert().success().stdout(GREETING);
    }
}
