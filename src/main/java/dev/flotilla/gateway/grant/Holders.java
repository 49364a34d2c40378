package dev.flotilla.gateway.grant;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Those who hold the right on one cluster's proxy.
 *
 * @param users by the names that they authenticate with, service accounts included
 */
public record Holders(Set<String> users, Set<String> groups) {
    static final Holders NOBODY = new Holders(Set.of(), Set.of());

    private static final String ACCOUNT_PREFIX = "system:serviceaccount:";
    private static final Pattern ACCOUNT = Pattern.compile(ACCOUNT_PREFIX + "[^:]+:([^:]+)");

    static Holders of(List<RoleBinding.Reference> subjects) {
        var users = new HashSet<String>();
        var groups = new HashSet<String>();
        for (RoleBinding.Reference subject : subjects) {
            switch (subject.kind()) {
                case "Group" -> groups.add(subject.name());
                case "ServiceAccount" -> users.add(ACCOUNT_PREFIX + subject.namespace() + ":" + subject.name());
                default -> users.add(subject.name());
            }
        }
        return new Holders(users, groups);
    }

    /** Those of the groups that hold the right. */
    public List<String> among(List<String> others) {
        return others.stream().filter(groups::contains).sorted().toList();
    }

    /** The visits that still count: one of the visitor's groups must hold the right. */
    List<Visit> vouchedFor(List<Visit> visits) {
        return visits.stream().filter(visit -> !among(visit.groups()).isEmpty()).toList();
    }

    Holders with(List<Visit> visits) {
        var all = new HashSet<>(users);
        visits.forEach(visit -> all.add(visit.user()));
        return new Holders(all, groups);
    }

    /** What lets an account act as them. A ClusterRole can tell service accounts apart only by name. */
    List<Role.Rule> impersonation() {
        var people = new ArrayList<String>();
        var accounts = new ArrayList<String>();
        for (String user : users) {
            Matcher account = ACCOUNT.matcher(user);
            if (account.matches()) {
                accounts.add(account.group(1));
            } else {
                people.add(user);
            }
        }
        // A rule that names nobody would allow everybody.
        return Stream.of(rule("users", people), rule("serviceaccounts", accounts), rule("groups", groups))
                .filter(rule -> !rule.resourceNames().isEmpty())
                .toList();
    }

    private static Role.Rule rule(String resource, Collection<String> names) {
        return new Role.Rule(List.of("impersonate"), List.of(""), List.of(resource), List.copyOf(new TreeSet<>(names)));
    }
}
