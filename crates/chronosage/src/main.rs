fn main(){chronosage::bench()}
