package dev.firn.sync;

/**
 * What the command line adds to a job.
 *
 * @param force load even what looks like a second copy of a table's rows
 * @param retryHeld try held files again though nothing has changed
 */
public record SyncOptions(boolean force, boolean retryHeld) {}
