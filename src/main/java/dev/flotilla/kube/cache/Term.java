package dev.flotilla.kube.cache;

/** What one cache is known to hold of all that was written before this process last began to lead. Not thread-safe. */
final class Term {
    private enum Progress {
        NONE,
        ASKED_FOR,
        UNDER_WAY,
        TAKEN
    }

    private long firstWrite = Long.MAX_VALUE;
    private Progress list = Progress.NONE;

    void begin() {
        firstWrite = Long.MAX_VALUE;
        list = Progress.NONE;
    }

    void wrote(long version) {
        firstWrite = Math.min(firstWrite, version);
    }

    boolean includes(long version) {
        return version >= firstWrite;
    }

    /** Either a list of this term shows it, or the watch's having reached a write of this term. */
    boolean isCaughtUp(long watchedVersion) {
        return list == Progress.TAKEN || includes(watchedVersion);
    }

    /** The server may come back restored from a backup, so nothing is known until the list that follows. */
    void interrupted() {
        firstWrite = Long.MAX_VALUE;
        list = Progress.ASKED_FOR;
    }

    /** Returns whether the caller is the first to need one. */
    boolean askForList() {
        boolean first = list == Progress.NONE;
        list = first ? Progress.ASKED_FOR : list;
        return first;
    }

    void listing() {
        list = list == Progress.TAKEN ? list : Progress.UNDER_WAY;
    }

    /** @param wentBack whether the versions are lower than before, so that the remembered one means nothing */
    void listed(boolean wentBack) {
        list = list == Progress.UNDER_WAY ? Progress.TAKEN : list;
        firstWrite = wentBack ? Long.MAX_VALUE : firstWrite;
    }
}
