#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "skim/io/hdf5/h5_encodings.hpp"
#include "skim/io/hdf5/h5_strings.hpp"

namespace skim::io::detail {

/// A group or a dataset.
struct H5Node {
    explicit H5Node(std::shared_ptr<const H5File> opened) : file(std::move(opened)), id(file->id) {}

    std::shared_ptr<const H5File> file;
    std::string path;  ///< Without a leading slash.
    H5Id id;
    std::optional<Numbering> numbering;
    std::shared_ptr<const std::vector<std::string>> listed;  ///< The names of the members, if they are numbered.

    /// For messages: "atlas.h5ad (X/data)".
    [[nodiscard]] std::string source() const { return path.empty() ? file->name : file->name + " (" + path + ")"; }

    [[nodiscard]] bool is_group() const { return H5Iget_type(id) != H5I_DATASET; }

    /// What lies at `name` below this group, if anything does.
    [[nodiscard]] std::optional<H5Node> find(const std::string& name) const {
        if (!is_group()) {
            return std::nullopt;
        }
        require_known();
        if (listed) {
            if (const auto found = std::ranges::find(*listed, name); found != listed->end()) {
                return member(static_cast<std::size_t>(found - listed->begin()));
            }
        }
        if (const std::size_t slash = name.find('/'); slash != npos) {
            const std::optional<H5Node> group = slash == 0 ? *this : find(name.substr(0, slash));
            return group ? group->find(name.substr(slash + 1)) : std::nullopt;
        }
        const bool exists = !listed && !name.empty() && H5Lexists(id, name.c_str(), H5P_DEFAULT) > 0;
        return exists ? std::optional(open(name, name)) : std::nullopt;
    }

    /// One of the `listed` members.
    [[nodiscard]] H5Node member(std::size_t place) const {
        return open(numbering.value().link(place), listed->at(place));
    }

    /// Throws if a newer anndata has laid this out in a newer way. With `strictly`, an unknown kind is refused too.
    void require_known(bool strictly = false) const {
        const std::string encoding = text("encoding-type");
        const std::string_view newest = newest_version(encoding);
        const std::string version = encoding.empty() ? "" : text("encoding-version");
        const bool is_newer = !version.starts_with('v') && (version.size() > newest.size() || version > newest);
        if (newest.empty() ? strictly && !encoding.empty() : is_newer) {
            throw FileError(source(), "its encoding-type ", excerpt(encoding), " with encoding-version ",
                            excerpt(version),
                            " is unknown to this skim; update skim, or save the file in an older layout of anndata");
        }
    }

    /// Data in other files is refused, as nothing would keep an output from replacing those, or a subset from giving
    /// away a file that its user never named.
    void require_own(bool is_own) const {
        if (!is_own) {
            throw FileError(source(), "its data lies in another file; save all of it in one");
        }
    }

    [[nodiscard]] H5Node at(const std::string& name) const {
        if (std::optional<H5Node> node = find(name)) {
            return *node;
        }
        require_known(true);
        throw FileError(source(), "the file is damaged: ", excerpt(name), " is missing");
    }

    /// The names in a group, as they are listed or else in order of the alphabet.
    [[nodiscard]] std::vector<std::string> children() const {
        require_known();
        if (listed) {
            return *listed;
        }
        std::vector<std::string> names;
        if (is_group()) {
            checked(H5Literate(id, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect<H5L_info_t>, &names), source());
        }
        return names;
    }

    [[nodiscard]] std::vector<std::string> attributes() const {
        std::vector<std::string> names;
        checked(H5Aiterate2(id, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect<H5A_info_t>, &names), source());
        return names;
    }

    /// Reads one of this node's attributes, which must stay open.
    [[nodiscard]] H5Read reader_of(hid_t attribute) const {
        return [this, attribute](hid_t memory, void* data) { checked(H5Aread(attribute, memory, data), source()); };
    }

    /// The strings of an attribute, or none if it is absent or holds something else.
    [[nodiscard]] std::vector<std::string> texts(const char* name) const {
        Names names;
        if (const auto [attribute, type, count] = attribute_of(name, H5T_STRING); count > 0) {
            StringReader(*file, source()).append(type, count, reader_of(attribute), names);
        }
        return names.strings();
    }

    [[nodiscard]] std::string text(const char* name) const {
        const std::vector<std::string> all = texts(name);
        return all.empty() ? "" : all[0];
    }

    [[nodiscard]] std::vector<Index> integers(const char* name) const {
        const auto [attribute, type, count] = attribute_of(name, H5T_INTEGER);
        std::vector<Index> values(count);
        if (count > 0) {
            reader_of(attribute)(H5T_NATIVE_INT64, values.data());
        }
        return values;
    }

    /// What an attribute refers to, if it is a reference.
    [[nodiscard]] std::optional<H5Node> referred(const char* name) const {
        const auto [attribute, type, count] = attribute_of(name, H5T_REFERENCE);
        if (count != 1) {
            return std::nullopt;
        }
        hobj_ref_t reference = 0;
        reader_of(attribute)(H5T_STD_REF_OBJ, &reference);
        H5Node node(file);
        node.path = path;
        node.id = checked(H5Rdereference2(id, H5P_DEFAULT, H5R_OBJECT, &reference), source());
        return node;
    }

private:
    [[nodiscard]] H5Node open(const std::string& link, const std::string& name) const {
        H5Node node(file);
        node.path = path.empty() ? name : path + "/" + name;
        const hid_t opened = H5Oopen(id, link.c_str(), H5P_DEFAULT);
        file->descriptor.require_unchanged();
        node.id = checked(opened, node.source());
        node.require_own(H5Id(H5Iget_file_id(node.id)) == file->id);
        if (node.is_group()) {
            node.numbering = numbering_of(node.text("encoding-type"), node.text("encoding-version"));
        }
        if (node.numbering) {
            node.listed = std::make_shared<const std::vector<std::string>>(node.read_list(node.numbering->list));
        }
        return node;
    }

    [[nodiscard]] std::vector<std::string> read_list(const char* name) const {
        const H5Id list = checked(H5Dopen2(id, name, H5P_DEFAULT), source());
        const H5Id type = H5Dget_type(list);
        const H5Id properties = H5Dget_create_plist(list);
        require_own(H5Id(H5Iget_file_id(list)) == file->id && H5Pget_layout(properties) != H5D_VIRTUAL &&
                    H5Pget_external_count(properties) <= 0);
        const hssize_t count = H5Sget_simple_extent_npoints(H5Id(H5Dget_space(list)));
        Names names;
        if (count > 0) {
            if (H5Tget_class(type) != H5T_STRING || H5Tget_size(type) > std::size_t(file->size / count)) {
                throw FileError(source(), "the file is damaged: ", excerpt(name), " should be a list of names");
            }
            const auto read = [&](hid_t memory, void* data) {
                checked(H5Dread(list, memory, H5S_ALL, H5S_ALL, H5P_DEFAULT, data), source());
            };
            StringReader(*file, source()).append(type, static_cast<std::size_t>(count), read, names);
        }
        return names.strings();
    }

    struct Attribute {
        H5Id id;
        H5Id type;
        std::size_t count = 0;
    };

    [[nodiscard]] Attribute attribute_of(const char* name, H5T_class_t wanted) const {
        if (checked(H5Aexists(id, name), source()) == 0) {
            return {};
        }
        const H5Id attribute = checked(H5Aopen(id, name, H5P_DEFAULT), source());
        const H5Id type = H5Aget_type(attribute);
        const hssize_t count = H5Sget_simple_extent_npoints(H5Id(H5Aget_space(attribute)));
        const bool fits =
            H5Tget_class(type) == wanted && count > 0 && H5Tget_size(type) <= std::size_t(file->size / count);
        return {attribute, type, fits ? static_cast<std::size_t>(count) : 0};
    }

    template <typename Info>
    static herr_t collect(hid_t /*parent*/, const char* name, const Info* /*info*/, void* names) {
        static_cast<std::vector<std::string>*>(names)->emplace_back(name);
        return 0;
    }
};

}  // namespace skim::io::detail
