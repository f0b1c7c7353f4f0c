fn main() {
    println!("{}/wheel", env!("OUT_DIR"));
}
