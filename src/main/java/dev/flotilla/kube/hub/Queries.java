package dev.flotilla.kube.hub;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.query.MemberQuery;
import dev.flotilla.kube.cache.Change;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.runtime.Run;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;

/** The hub's questions to pull members' agents. */
public final class Queries extends Store<MemberQuery> {
    private final Index<MemberQuery, ObjectId, Key> bySubject =
            index(query -> List.of(query.spec().subject()));

    public Queries(ApiServer hub, InformerRegistry registry) {
        super(hub, registry, MemberQuery.class, Kinds.MEMBER_QUERY);
    }

    /** Hears of changes to the queries that objects of some kinds ask. */
    public void onChange(Set<ResourceType> subjects, Consumer<Change<MemberQuery>> listener) {
        onChange(change -> {
            if (subjects.stream()
                    .anyMatch(type ->
                            type.gvk().equals(change.latest().spec().subject().gvk()))) {
                listener.accept(change);
            }
        });
    }

    /** Puts a subject's question to these clusters and to no others, and returns the queries by cluster. */
    public Map<String, MemberQuery> ask(MemberQuery.Spec question, Set<String> clusters, Run run) {
        var asked = new TreeMap<String, MemberQuery>();
        for (MemberQuery query : peek(bySubject.get(question.subject()))) {
            if (clusters.contains(query.cluster())) {
                asked.put(
                        query.cluster(),
                        update(query, new MemberQuery(query.metadata(), question, query.status()), run));
            } else {
                delete(query, run);
            }
        }
        ObjectId subject = question.subject();
        for (String cluster : new TreeSet<>(clusters)) {
            var key = new Key(
                    Names.executionNamespace(cluster),
                    subject.kind().toLowerCase(Locale.ROOT) + "-" + Names.derivedId("query", subject.identity()));
            asked.computeIfAbsent(
                    cluster, ignored -> create(Json.tree(Map.of("metadata", Meta.named(key), "spec", question)), run));
        }
        return asked;
    }

    public void withdraw(ObjectId subject, Run run) {
        ask(new MemberQuery.Spec(subject, null), Set.of(), run);
    }

    /** Writes an agent's answer, unless it is there already. */
    public void answer(MemberQuery query, MemberQuery.Status status, Run run) {
        updateStatus(query, new MemberQuery(query.metadata(), query.spec(), status), run);
    }
}
