package dev.flotilla.api.schema;

import java.lang.annotation.ElementType;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Constraints on record components for which fabric8's CRD generator has no annotation. */
public final class Schema {
    private Schema() {}

    /** The values that a text, an enum or each item of a list may have. An optional text may also be empty. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.METHOD)
    public @interface OneOf {
        String[] value();
    }

    /** The form of a text, or of each item of a list. An optional text may also be empty. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.METHOD)
    public @interface Formatted {
        TextFormat value();
    }

    /** No two items of the list agree on all these fields; with no fields, no two items are equal. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.METHOD)
    public @interface UniqueBy {
        String[] value();
    }

    /** A CEL rule on each item of a list. Unlike a rule on the list, it needs no bound on the list's length. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.METHOD)
    @Repeatable(ItemRules.class)
    public @interface ItemRule {
        String value();

        String fieldPath();

        String message();
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.METHOD)
    public @interface ItemRules {
        ItemRule[] value();
    }
}
