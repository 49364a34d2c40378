package dev.flotilla.api.policy;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Locale;

public enum ConflictResolution {
    @JsonProperty("Abort")
    ABORT,
    @JsonProperty("Overwrite")
    OVERWRITE;

    /** As the conflict-resolution annotation spells it. */
    public String annotationValue() {
        return name().toLowerCase(Locale.ROOT);
    }
}
