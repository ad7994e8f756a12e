//! Board formats through the program: by itself, and against Golly, netpbm and NumPy.

mod classics;
mod commands;
mod golly;
mod misread;
mod others;
