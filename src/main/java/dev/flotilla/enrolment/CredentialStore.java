package dev.flotilla.enrolment;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import java.util.Base64;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.node.ObjectNode;

/** The Secret in the member where an agent's credential outlives its pod. */
public final class CredentialStore {
    private static final String FIELD = "credential";

    private final ApiServer member;
    private final Key key;

    public CredentialStore(ApiServer member, String cluster) {
        this.member = member;
        key = new Key(Names.SYSTEM_NAMESPACE, "flotilla-credential-" + cluster);
    }

    /** Empty too if it is damaged, so that a new invitation can replace it. */
    Optional<Credential> read() {
        try {
            return member.get(Kinds.SECRET, key)
                    .flatMap(secret -> secret.path("data").path(FIELD).stringValueOpt())
                    .map(data -> Json.read(Json.parse(Base64.getDecoder().decode(data)), Credential.class));
        } catch (JacksonException damaged) {
            return Optional.empty();
        }
    }

    /** Whichever replica writes last wins, since any of their tokens will do. */
    void write(Credential credential) {
        ObjectNode secret =
                Json.object().set("metadata", Json.tree(Meta.named(key).withLabel(Labels.SYSTEM, "true")));
        secret.putObject("data").put(FIELD, Base64.getEncoder().encodeToString(Json.bytes(credential)));
        Writes.ensureNamespace(member, key.namespace());
        try {
            member.create(Kinds.SECRET, secret);
        } catch (ApiException failure) {
            if (!failure.conflict()) {
                throw failure;
            }
            member.replace(Kinds.SECRET, secret);
        }
    }

    public void delete() {
        member.delete(Kinds.SECRET, key, "");
    }

    @Override
    public String toString() {
        return "the Secret " + key;
    }
}
