//! Another user, and a repository that was made to do harm. The state and the sockets are the tests' own.

mod hostile;
mod neighbour;
mod screen;
