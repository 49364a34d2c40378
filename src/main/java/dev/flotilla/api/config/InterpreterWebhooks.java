package dev.flotilla.api.config;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.schema.Schema.Formatted;
import dev.flotilla.api.schema.Schema.OneOf;
import dev.flotilla.api.schema.Schema.UniqueBy;
import dev.flotilla.api.schema.TextFormat;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A ResourceInterpreterWebhookConfiguration: HTTPS servers that say what kinds mean. */
public record InterpreterWebhooks(
        Meta metadata,

        @JsonPropertyDescription(
                "The servers. Of those that match a question, the first by configuration and name is asked.")
        @Required
        @Size(max = 128)
        @UniqueBy("name")
        List<Webhook> webhooks)
        implements ApiObject {
    public record Webhook(
            @JsonPropertyDescription("A domain name of at least three parts, such as widgets.example.com.")
            @Required
            @Formatted(TextFormat.DOMAIN)
            String name,

            @JsonPropertyDescription("How to reach the server.") @Required
            ClientConfig clientConfig,

            @JsonPropertyDescription("The questions that the server answers: those that match any rule.")
            @Size(max = 128)
            List<Rule> rules,

            @JsonPropertyDescription("How long to wait for an answer.") @Min(1) @Max(30) @Nullable
            Integer timeoutSeconds,

            @JsonPropertyDescription("The protocol versions that the server speaks; v1alpha1 must be among them.")
            @Required
            @Size(max = 64)
            @UniqueBy({})
            @Formatted(TextFormat.VERSION)
            @ValidationRule(value = "'v1alpha1' in self", message = "must include v1alpha1")
            List<String> interpreterContextVersions) {}

    /** The {@code caBundle} is PEM text in base64. */
    @ValidationRule(
            value = "(has(self.url) && self.url != '') != has(self.service)",
            message = "needs exactly one of url and service")
    public record ClientConfig(
            @JsonPropertyDescription("The server's https URL, in place of service.") @Formatted(TextFormat.HTTPS_URL)
            String url,

            @JsonPropertyDescription("The Service on the hub that leads to the server, in place of url.") @Nullable
            ServiceReference service,

            @JsonPropertyDescription("The PEM certificates, in base64, that verify the server.")
            @Formatted(TextFormat.BASE64)
            String caBundle) {}

    public record ServiceReference(
            @JsonPropertyDescription("The Service's namespace.") @Required @Size(min = 1)
            String namespace,

            @JsonPropertyDescription("The Service's name.") @Required @Size(min = 1)
            String name,

            @JsonPropertyDescription("The path to post to.") String path,

            @JsonPropertyDescription("The Service's port. Absent means 443.") @Min(1) @Max(65535) @Nullable
            Integer port) {}

    public record Rule(
            @JsonPropertyDescription("The operations, or * for all.")
            @Required
            @Size(min = 1, max = 256)
            @ValidationRule(value = Rule.LONE_WILDCARD, message = Rule.WILDCARD_MESSAGE)
            @OneOf({
                "*",
                "InterpretReplica",
                "InterpretComponent",
                "ReviseReplica",
                "Retain",
                "InterpretStatus",
                "AggregateStatus",
                "InterpretHealth",
                "InterpretDependency"
            })
            List<String> operations,

            @JsonPropertyDescription("The API groups, or * for all. The core group is the empty text.")
            @Required
            @Size(min = 1, max = 256)
            @ValidationRule(value = Rule.LONE_WILDCARD, message = Rule.WILDCARD_MESSAGE)
            List<String> apiGroups,

            @JsonPropertyDescription("The versions, or * for all.")
            @Required
            @Size(min = 1, max = 256)
            @ValidationRule(value = Rule.LONE_WILDCARD, message = Rule.WILDCARD_MESSAGE)
            @Formatted(TextFormat.WORD)
            List<String> apiVersions,

            @JsonPropertyDescription("The kinds, or * for all.")
            @Required
            @Size(min = 1, max = 256)
            @ValidationRule(value = Rule.LONE_WILDCARD, message = Rule.WILDCARD_MESSAGE)
            @Formatted(TextFormat.WORD)
            List<String> kinds) {
        static final String LONE_WILDCARD = "size(self) == 1 || !('*' in self)";
        static final String WILDCARD_MESSAGE = "cannot have other values beside *";
    }
}
