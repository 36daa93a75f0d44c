// `inspect`: prints the report of inspect.hpp.
#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
#include "formats/bundle.hpp"
#include "tools/blobs/inspect.hpp"
#include "tools/terminal/commands.hpp"
#include "tools/terminal/repair_rows.hpp"

namespace opennpu::cli {
namespace {

void add_metadata_rows(std::vector<Row>& rows, const Json& metadata) {
    rows.push_back({"Metadata", fmt::format("version {}, from OpenVINO {}", plain(metadata["version"]),
                                            plain(metadata["openvino"]))});
    rows.push_back({"Compiler", plain(metadata["compiler_version"])});
    if (metadata["batch"] != 0) {
        rows.push_back(
            {"Batch", (metadata["batch"] == -1 ? "dynamic" : plain(metadata["batch"])) + ", run by the plugin"});
    }
    if (metadata["encrypted"] == true) {
        rows.push_back({"Note", "it is encrypted."});
    }
}

Row file_row(const Json& blob) {
    return {"File", fmt::format("{} ({}, {})", plain(blob["file"]), plain(blob["kind"]), human_size(blob["size"]))};
}

Cell checksum_cell(const Json& blob) {
    return {plain(blob["checksum"]), blob["checksum"] == "mismatch" ? Tone::Bad : Tone::Plain};
}

void add_port_rows(std::vector<Row>& rows, const char* label, const Json& ports) {
    for (const Json& port : ports) {
        rows.push_back(
            {label, fmt::format("{} {} {}", plain(port["name"]), plain(port["type"]), plain(port["shape"]))});
    }
}

void print_wrapped_model(const Json& model) {
    std::vector<Row> rows{{"Model", plain(model["model_name"])}, {"Weights", human_size(model["weights_size"])}};
    add_port_rows(rows, "Input", model["inputs"]);
    for (const Json& note : model["notes"]) {
        rows.push_back({"Note", plain(note)});
    }
    print_line();
    print_table(rows);
}

void print_members(const Json& bundle) {
    std::vector<Row> rows{heading({"MEMBER", "MODEL", "SIZE", "CHECKSUM", "REQUIREMENTS"})};
    std::set<std::string> notes;
    for (const Json& member : bundle["members"]) {
        rows.push_back({std::to_string(rows.size() - 1), plain(member["model_name"]), human_size(member["size"]),
                        checksum_cell(member), plain(member["requirements"])});
        if (bundle.contains("shapes") && bundle["shapes"].size() > 1) {
            rows[0].resize(rows.back().size() + 1, Cell("SHAPE", Tone::Heading));
            rows.back().emplace_back(plain(member["shape"]));
        }
        for (const Json& note : member["notes"]) {
            notes.insert(plain(note));
        }
    }
    if (const Json& model = bundle["portable"]; !model.is_null()) {
        rows.push_back(
            {kPortableMember, plain(bundle["members"][0]["model_name"]), human_size(model["size"]), "", "a compiler"});
    }
    print_line();
    print_table(rows);
    for (const std::string& note : notes) {
        print_line("Note on a member: " + note);
    }
}

void print_bundle(const Json& bundle) {
    std::vector<Row> rows{file_row(bundle),
                          {"Written by", plain(bundle["bundle"])},
                          {"Fingerprint", plain(bundle["fingerprint"])},
                          {"Checksum", checksum_cell(bundle)}};
    if (const Json& info = bundle["compatibility_info"]; !info.is_null()) {
        rows.push_back({"Compatibility", plain(info)});
    }
    print_table(rows);
    if (!bundle["members"].empty()) {
        print_members(bundle);
    }
    for (const Json& model : bundle["models"]) {
        print_wrapped_model(model);
    }
}

void print_inspection(const Json& blob) {
    std::vector<Row> rows{
        file_row(blob),
        {"Payload", blob["virtual"] == true ? "virtual: it runs on the virtual NPU, and on no hardware"
                                            : plain(blob["payload_format"])},
        {"Model", plain(blob["model_name"])},
        {"Fingerprint", plain(blob["fingerprint"])}};
    if (const Json& needs = blob["needs"]; !needs.is_null()) {
        rows.push_back(
            {"Needs", fmt::format("platform {}, tiles {}, ELF ABI {}, firmware interface {}", plain(needs["platform"]),
                                  plain(needs["tiles"]), plain(needs["elf"]), plain(needs["mapped_inference"]))});
    }
    rows.push_back({"Requirements", plain(blob["requirements"])});
    if (!blob["metadata"].is_null()) {
        add_metadata_rows(rows, blob["metadata"]);
    }
    for (const Json& note : blob["notes"]) {
        rows.push_back({"Note", plain(note)});
    }
    add_report_rows(rows, blob);
    if (!blob["estimate_ms"].is_null()) {
        rows.push_back({"Latency", estimate_text(blob["estimate_ms"])});
    }
    rows.push_back({"Written by", plain(blob["writer"])});
    rows.push_back({"Checksum", checksum_cell(blob)});
    add_port_rows(rows, "Input", blob["inputs"]);
    add_port_rows(rows, "Output", blob["outputs"]);
    add_port_rows(rows, "State", blob["states"]);
    for (const auto& option : blob["options"].items()) {
        rows.push_back({"Option", fmt::format("{}={}", option.key(), plain(option.value()))});
    }
    print_table(rows);
}

}  // namespace

ExitStatus inspect(const InspectFlags& flags) {
    const Json blob = inspect_blob(flags.blob, flags.scrutiny);
    print_report(blob, flags.json, blob.contains("members") ? print_bundle : print_inspection);
    return blob["checksum"] == "mismatch" ? No : Yes;
}

}  // namespace opennpu::cli
