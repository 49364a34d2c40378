package dev.flotilla.api.networking;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Meta;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Offers the endpoints of the Service of its name, from each cluster that it is propagated to. */
public record ServiceExport(
        Meta metadata,

        @JsonPropertyDescription("Left to other implementations of this API.") @Nullable
        Status status) implements ApiObject {
    public record Status(
            @JsonPropertyDescription("Their verdicts.") List<Condition> conditions) {}
}
