fn main() -> std::process::ExitCode {
    skillvet::main()
}
