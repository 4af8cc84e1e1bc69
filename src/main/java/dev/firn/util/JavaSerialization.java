package dev.firn.util;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import org.apache.commons.io.input.ClassLoaderObjectInputStream;
import org.apache.commons.lang3.SerializationUtils;

/**
 * Turns what tasks and the driver send each other into bytes. A cluster may be configured to use
 * Kryo, which cannot serialise Java records, but any serialiser can carry bytes.
 */
public final class JavaSerialization {
  private JavaSerialization() {}

  public static byte[] toBytes(Serializable value) {
    return SerializationUtils.serialize(value);
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // This run wrote the bytes.
  public static <T> T fromBytes(byte[] bytes) {
    try (ObjectInputStream in =
        new ClassLoaderObjectInputStream(
            JavaSerialization.class.getClassLoader(), new ByteArrayInputStream(bytes))) {
      return (T) in.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }
}
