//! Other people's files, read into and written from Budwood worlds.
