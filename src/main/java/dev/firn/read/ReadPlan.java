package dev.firn.read;

import dev.firn.job.ReadSettings;
import dev.firn.job.SourceSettings;
import dev.firn.schema.Target;
import java.io.Serializable;

/**
 * What every task of a batch needs to know. Source credentials travel here, not in Spark's
 * settings.
 */
record ReadPlan(SourceSettings source, ReadSettings settings, Target target, Stamp stamp)
    implements Serializable {}
