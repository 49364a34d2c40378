package dev.flotilla.api.policy;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.LabelSelector;
import dev.flotilla.api.core.Requirement;
import dev.flotilla.api.schema.Schema.ItemRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The fields by which clusters are chosen, wherever they appear. All that are given must hold. */
public interface ClusterSelection {
    @Nullable
    LabelSelector labelSelector();

    @Nullable
    FieldSelector fieldSelector();

    List<String> clusterNames();

    List<String> exclude();

    record FieldSelector(
            @JsonPropertyDescription("In or NotIn conditions on provider, region or zone, all of which must hold.")
            @ItemRule(
                    value = "self.key == 'provider' || self.key == 'region' || self.key == 'zone'",
                    fieldPath = ".key",
                    message = "must be provider, region or zone")
            @ItemRule(
                    value = "self.operator == 'In' || self.operator == 'NotIn'",
                    fieldPath = ".operator",
                    message = "must be In or NotIn")
            List<Requirement> matchExpressions) {}
}
