package dev.firn.format;

import dev.firn.schema.infer.FileFindings;
import dev.firn.schema.rules.FailedChecks;
import dev.firn.schema.rules.HoldReason;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The outcome of reading one file, which the task that read the file reports to the driver. */
public sealed interface FileReport extends Serializable {
  /** Returns a modifiable copy of only those reports that say that their file must be held. */
  static <F> Map<F, FileReport> onlyBad(Map<F, FileReport> reports) {
    Map<F, FileReport> bad = new HashMap<>(reports);
    bad.values().removeIf(report -> !(report instanceof Bad));
    return bad;
  }

  /** Returns the rows that failed a check, if all the file's rows were checked. */
  default FailedChecks failedChecks() {
    return FailedChecks.NONE;
  }

  /**
   * The file was read to its end.
   *
   * @param formats the names of the formats that were read; only an archive can have several, and a
   *     file without rows has none
   * @param records the number of rows that the file has, including those that {@code where} or a
   *     check leaves out
   * @param complete whether every row fitted the table's current schema and was passed on for
   *     writing
   * @param findings what inference found out about the file's columns
   * @param notes messages for the user about assumptions that were made while reading
   */
  record Read(
      List<String> formats,
      long rows,
      long records,
      boolean complete,
      FileFindings findings,
      List<String> notes,
      FailedChecks failedChecks)
      implements FileReport {
    public Read(
        List<String> formats,
        long rows,
        long records,
        boolean complete,
        FileFindings findings,
        List<String> notes) {
      this(formats, rows, records, complete, findings, notes, FailedChecks.NONE);
    }

    public Read(
        List<String> formats,
        long rows,
        boolean complete,
        FileFindings findings,
        List<String> notes) {
      this(formats, rows, rows, complete, findings, notes);
    }

    public Read withRows(long kept) {
      return new Read(formats, kept, records, complete, findings, notes, failedChecks);
    }

    public Read withFindings(FileFindings other) {
      return new Read(formats, rows, records, complete, other, notes, failedChecks);
    }

    public Read withFailedChecks(FailedChecks failed) {
      return new Read(formats, rows, records, complete, findings, notes, failed);
    }
  }

  /** The file cannot be loaded, and must be held. */
  record Bad(HoldReason holdReason, FailedChecks failedChecks) implements FileReport {
    public Bad(HoldReason holdReason) {
      this(holdReason, FailedChecks.NONE);
    }
  }

  /** The file was replaced or deleted after the source was listed. */
  record Changed() implements FileReport {}
}
