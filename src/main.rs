fn main() -> std::process::ExitCode {
    devicegate::run()
}
