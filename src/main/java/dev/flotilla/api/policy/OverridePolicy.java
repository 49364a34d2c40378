package dev.flotilla.api.policy;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.core.ResourceType;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An OverridePolicy, or a ClusterOverridePolicy if it has no namespace. */
public record OverridePolicy(
        Meta metadata,

        @JsonPropertyDescription("Which templates to change, for which clusters, and how.") @Required
        Spec spec)
        implements ApiObject {
    @ValidationRule(
            value = "!has(self.overrideRules) || size(self.overrideRules) == 0 ||" + " !has(self.targetCluster)",
            fieldPath = ".targetCluster",
            message = "cannot be combined with overrideRules")
    @ValidationRule(
            value = "!has(self.overrideRules) || size(self.overrideRules) == 0 ||"
                    + " !has(self.overriders) || ((!has(self.overriders.plaintext) ||"
                    + " size(self.overriders.plaintext) == 0) && (!has(self.overriders.imageOverrider)"
                    + " || size(self.overriders.imageOverrider) == 0) &&"
                    + " (!has(self.overriders.commandOverrider) ||" + " size(self.overriders.commandOverrider) == 0) &&"
                    + " (!has(self.overriders.argsOverrider) || size(self.overriders.argsOverrider) =="
                    + " 0) && (!has(self.overriders.labelsOverrider) ||"
                    + " size(self.overriders.labelsOverrider) == 0) &&"
                    + " (!has(self.overriders.annotationsOverrider) ||"
                    + " size(self.overriders.annotationsOverrider) == 0) &&"
                    + " (!has(self.overriders.fieldOverrider) || size(self.overriders.fieldOverrider) ==" + " 0))",
            fieldPath = ".overriders",
            message = "cannot be combined with overrideRules")
    public record Spec(
            @JsonPropertyDescription("The templates to change: those that match any entry. Absent means all.")
            List<ResourceSelector> resourceSelectors,

            @JsonPropertyDescription("Changes for particular clusters. Every rule that matches applies, in order.")
            List<Rule> overrideRules,

            @JsonPropertyDescription("The older form of a single rule's targetCluster.") @Nullable
            ClusterAffinity targetCluster,

            @JsonPropertyDescription("The older form of a single rule's overriders.") @Nullable
            Overriders overriders) {}

    public record Rule(
            @JsonPropertyDescription("The clusters whose copies change. Absent means all.") @Nullable
            ClusterAffinity targetCluster,

            @JsonPropertyDescription(
                    "The changes, applied in the order image, command, args, labels, annotations, field,"
                            + " plaintext.")
            @Required
            Overriders overriders) {}

    /** Its rules, in whichever of the two forms they are written. */
    public List<Rule> rules() {
        Overriders topLevel = spec.overriders();
        return spec.overrideRules().isEmpty() && topLevel != null
                ? List.of(new Rule(spec.targetCluster(), topLevel))
                : spec.overrideRules();
    }

    public ResourceType type() {
        return key().namespaced() ? Kinds.OVERRIDE : Kinds.CLUSTER_OVERRIDE;
    }

    @Override
    public String toString() {
        return type().gvk().kind() + " " + key();
    }
}
