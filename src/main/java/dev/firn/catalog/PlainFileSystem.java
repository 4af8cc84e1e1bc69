package dev.firn.catalog;

import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * The file system of a local warehouse. Hadoop's usual one leaves a .crc file beside every file,
 * and starts a chmod process for each. Hadoop instantiates this by name.
 */
public final class PlainFileSystem extends RawLocalFileSystem {

  @Override
  public String getScheme() {
    return "file";
  }

  /** The user's umask decides, as for any other program. */
  @Override
  public void setPermission(Path path, FsPermission permission) {}
}
