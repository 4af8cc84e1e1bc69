package dev.firn.sync;

/** Nothing in firn handles an Error, so this ends a run with no tidying up. */
final class Death extends Error {}
