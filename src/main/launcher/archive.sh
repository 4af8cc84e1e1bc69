# shellcheck shell=bash
# The part of the launcher that keeps firn's classes in a class-data archive, which halves a short run.
# The JVM passes over an archive that does not fit it, so nothing here can fail a run.

key=$({ echo "${about_java:?}" "${classpath:?}" && ls -lL "${jar:?}"; } | cksum | tr ' ' -)
archive=${archives:?}/classes-$key.jsa

make_archive() {
  # Whoever makes this folder does the work. After a failure it stays, so the next try is a day later.
  local work=$archives/making-$key
  find "$archives" -mindepth 1 -maxdepth 1 \( -name 'making-*' -mtime +0 -o -name 'classes-*' -atime +30 \) \
    -exec rm -rf {} +
  mkdir "$work" || return
  echo "Preparing firn's classes for quicker starts, once. FIRN_ARCHIVE=off does without." >&3
  "${java:?}" "@${options:?}" -XX:MaxRAMPercentage=50 -XX:TieredStopAtLevel=1 \
    "-XX:ArchiveClassesAtExit=$work/classes.jsa" -cp "$classpath" dev.firn.cli.Training "$work" &&
    mv -f "$work/classes.jsa" "$archive" &&
    rm -rf "$work"
}

if [ ! -f "$archive" ]; then
  # A container that runs once would only lose by it.
  if [ -d "$archives" ]; then
    make_archive 3>&2 >/dev/null 2>&1 </dev/null || true
  else
    mkdir -p "$archives" 2>/dev/null || true
  fi
fi

if [ -f "$archive" ]; then
  tuning+=("-XX:SharedArchiveFile=$archive" -Xlog:cds=off -Xlog:cds+dynamic=off -Xlog:class+path=off)
fi
