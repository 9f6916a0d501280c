//! The `brainbox` binary.

fn main() -> std::process::ExitCode {
    brainbox::run()
}
