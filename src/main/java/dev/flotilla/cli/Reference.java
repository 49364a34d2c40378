package dev.flotilla.cli;

import picocli.CommandLine;

/** An object as the command line names it: {@code KIND/NAME}. */
record Reference(String kind, String name) {
    static final class Converter implements CommandLine.ITypeConverter<Reference> {
        @Override
        public Reference convert(String typed) {
            String[] parts = typed.split("/", 2);
            if (parts.length < 2 || parts[0].isEmpty() || parts[1].isEmpty()) {
                throw new CommandLine.TypeConversionException("Expected KIND/NAME, such as deployment/web");
            }
            return new Reference(parts[0], parts[1]);
        }
    }

    @Override
    public String toString() {
        return kind + "/" + name;
    }
}
