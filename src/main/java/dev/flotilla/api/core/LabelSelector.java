package dev.flotilla.api.core;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.schema.Schema.ItemRule;
import java.util.List;
import java.util.Map;

public record LabelSelector(
        @JsonPropertyDescription("Labels that must be present with these values.")
        Map<String, String> matchLabels,

        @JsonPropertyDescription("Conditions on labels, all of which must hold.")
        @ItemRule(
                value = "has(self.values) && size(self.values) > 0 ? self.operator == 'In' ||"
                        + " self.operator == 'NotIn' : self.operator == 'Exists' || self.operator =="
                        + " 'DoesNotExist'",
                fieldPath = ".operator",
                message = "must be In or NotIn with values, or Exists or DoesNotExist without")
        List<Requirement> matchExpressions) {}
