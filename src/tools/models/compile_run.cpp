#include "tools/models/compile_run.hpp"

#include <fmt/core.h>

#include <mutex>
#include <openvino/pass/serialize.hpp>

#include "base/checksum.hpp"
#include "base/log.hpp"
#include "base/wire.hpp"
#include "base/xml.hpp"
#include "formats/shape_texts.hpp"
#include "openvino/model/constant_nodes.hpp"
#include "openvino/model/fingerprint.hpp"
#include "openvino/model/ir_in_memory.hpp"
#include "openvino/model/ports.hpp"
#include "os/page_buffer.hpp"
#include "os/side_by_side.hpp"
#include "plugin/compile/retries.hpp"
#include "repair/repair.hpp"
#include "tools/models/bundle_members.hpp"
#include "tools/models/contract_edits.hpp"
#include "tools/models/core_setup.hpp"
#include "tools/models/model_editing.hpp"
#include "tools/models/offline_compiler.hpp"

namespace opennpu::cli {
namespace {

/// The model with one of its shapes, as the targets of that shape are given it.
struct ShapedModel {
    std::shared_ptr<ov::Model> model;
    /// The repairs that it has had already.
    std::vector<Repair> made;
    /// What the keys of this shape's members have in common. Empty unless earlier members may be reused.
    std::string key_text;
};

/// A compiler for one profile and platform, with that platform's own properties laid over the config file's.
struct TargetCompiler {
    TargetCompiler(const CompileTarget& target, const ConfigFile& common)
        : config(common.with(target.own_properties)), compiler(target.profile, target.platform, config) {}

    const ConfigFile config;
    OfflineCompiler compiler;
};

std::uint64_t size_of_weights(const ov::Model& model) {
    std::uint64_t size = 0;
    for (const auto& constant : constants_in(model)) {
        size += constant->get_byte_size();
    }
    return size;
}

class CompileRun {
public:
    CompileRun(const CompileFlags& flags, const ConfigFile& config, std::vector<CompileTarget>& targets,
               OutputFiles& files, const CompileHooks& hooks)
        : flags_(flags),
          config_(config),
          targets_(targets),
          files_(files),
          hooks_(hooks),
          is_weightless_(flags.weightless || config.turns_on("ENABLE_WEIGHTLESS")),
          members_(targets.size()),
          store_(targets[0].output) {}

    std::filesystem::path run() {
        for (const CompileTarget& target : targets_) {
            compilers_.try_emplace({target.profile, target.platform}, target, config_);
        }
        for (const std::string& shapes : shapes_of(flags_)) {
            read_shape(shapes);
        }
        if (flags_.portable) {
            read_back_stored();
        }
        compile_all();
        if (flags_.portable && is_on("OPENNPU_REPAIR")) {
            repair_portable_model();
        }
        return is_bundled(flags_) ? add_bundle(files_, targets_, members_, store_, cure_options()) : "";
    }

private:
    /// A portable model goes to disk at once, so that no more than one shape's weights are ever in memory.
    void read_shape(const std::string& shapes) {
        ShapedModel& shaped = shapes_.emplace_back(ShapedModel{model_to_compile(flags_, shapes)});
        const std::string text = shapes_text(describe_ports(std::as_const(*shaped.model).inputs()));
        for (CompileTarget& target : targets_) {
            if (target.shape + 1 < shapes_.size() && target.shape_text == text) {
                throw Error(fmt::format("The shape {} is given twice.", quote(text)), {}, "leave one of them out.");
            }
            target.shape_text = target.shape + 1 == shapes_.size() ? text : target.shape_text;
        }
        if (is_bundled(flags_) && shapes_.size() == 1) {
            fingerprint_ = fingerprint_of(*shaped.model);
        }
        if (!flags_.portable) {
            return;
        }
        // A weightless member refers to the portable model's weights, and so must have that model's repairs. Any other
        // member gets only the repairs of its own platform.
        if (is_weightless_) {
            shaped.made = is_on("OPENNPU_REPAIR") ? repair_for_laptops(*shaped.model, {}) : std::vector<Repair>();
            repair::take_known_branches(*shaped.model);
            fold_small_conversions(*shaped.model);
            transpose_weights(*shaped.model);
        }
        store(store_, std::exchange(shaped.model, nullptr));
        return_freed_memory();
    }

    static void store(PortableStore& store, const std::shared_ptr<ov::Model>& model) {
        store.add_shape(
            [&](std::ostream& xml, std::ostream& weights) { ov::pass::Serialize(xml, weights).run_on_model(model); });
    }

    /// The constants that are read back know their offsets in the stored weights, so that a weightless member can take
    /// its weights from the bundle.
    void read_back_stored() {
        const SharedBytes weights = store_.map_weights();
        const ov::Tensor tensor = weights.bytes.empty() ? ov::Tensor()
                                                        : ov::Tensor(ov::element::u8, {weights.bytes.size()},
                                                                     const_cast<std::uint8_t*>(weights.bytes.data()));
        for (std::size_t shape = 0; shape < shapes_.size(); ++shape) {
            shapes_[shape].model = read_ir(ov::Core(), store_.xmls()[shape], tensor);
            shapes_[shape].key_text = hooks_.find_earlier ? key_text_of(shape) : "";
        }
        mapped_weights_ = weights;
    }

    /// Laptops compile the portable model with Intel's plugin, which repairs nothing. So it gets the repairs that any
    /// platform is known to need, and those that a member turned out to need.
    void repair_portable_model() {
        bool has_changed = false;
        for (std::size_t shape = 0; shape < shapes_.size(); ++shape) {
            ov::Model& model = *shapes_[shape].model;
            std::vector<Repair>& made = shapes_[shape].made;
            const std::size_t before = made.size();
            if (!is_weightless_) {
                made = repair_for_laptops(model, {});
            }
            std::ranges::copy(repair_for_laptops(model, rules_beyond(shape)), std::back_inserter(made));
            has_changed = has_changed || made.size() != before;
        }
        if (!has_changed) {
            return;
        }
        PortableStore repaired(targets_[0].output);
        for (const ShapedModel& shaped : shapes_) {
            store(repaired, shaped.model);
        }
        store_ = std::move(repaired);
        if (is_weightless_) {
            read_back_stored();
            compile_all();
        }
    }

    void compile_all() {
        const bool is_virtual = !targets_[0].profile.empty();
        const std::size_t width = compiles_at_once(size_of_weights(*shapes_[0].model), is_virtual);
        const bool is_alone = width == 1 || targets_.size() == 1;
        side_by_side(targets_.size(), width, [&](std::size_t index) { compile_or_note_failure(index, is_alone); });
        for (std::size_t index = 0; index < targets_.size(); ++index) {
            if (!is_alone && targets_[index].failure && lacked_memory(*targets_[index].failure)) {
                compile_or_note_failure(index, /*is_alone=*/true);
            }
        }
    }

    /// A compile that ran out of memory while others ran may succeed once it has the machine to itself.
    static bool lacked_memory(const Error& error) {
        return error.kind() == ErrorKind::Killed || error.kind() == ErrorKind::OutOfMemory;
    }

    void compile_or_note_failure(std::size_t index, bool is_alone) {
        CompileTarget& target = targets_[index];
        target.failure.reset();
        target.notes.clear();
        members_[index].reset();
        try {
            if (is_bundled(flags_)) {
                make_member(target, members_[index].emplace(target.output, fingerprint_));
            } else {
                make_blob(target);
            }
        } catch (const std::exception& error) {
            members_[index].reset();
            target.failure = Error::from_exception(error);
            if (!is_alone && lacked_memory(*target.failure)) {
                return;
            }
            if (!hooks_.goes_on_after_failure) {
                throw;
            }
        }
        if (const std::scoped_lock lock(mutex_); hooks_.on_finished) {
            hooks_.on_finished(target);
        }
    }

    TargetCompiler& compiler_of(const CompileTarget& target) {
        return compilers_.at({target.profile, target.platform});
    }

    /// Fills in the target's requirements and cures.
    ov::CompiledModel compile_one(CompileTarget& target, bool keeps_weights) {
        const ShapedModel& shaped = shapes_[target.shape];
        // Each thread gets a copy, since OpenVINO writes to caches in a model's nodes even when it only reads the
        // model.
        std::unique_lock lock(mutex_);
        const auto model = shaped.model->clone();
        lock.unlock();
        ov::CompiledModel compiled =
            compiler_of(target).compiler.compile(model, flags_.device, properties(keeps_weights));
        target.requirements = requirements_of(compiled);
        target.cures = report_of(compiled);
        const std::vector<Repair> later = std::exchange(target.cures.repairs, {});
        target.cures.add(shaped.made);
        target.cures.add(later);
        return compiled;
    }

    void make_blob(CompileTarget& target) {
        ov::CompiledModel compiled = compile_one(target, /*keeps_weights=*/false);
        const std::scoped_lock lock(mutex_);
        files_.add(target.output, [&](std::ostream& out) { compiled.export_model(out); });
    }

    void compile_member(CompileTarget& target, MemberFile& member, bool keeps_weights) {
        ov::CompiledModel compiled = compile_one(target, keeps_weights);
        member.write(target, [&](std::ostream& out) { compiled.export_model(out); });
    }

    void make_member(CompileTarget& target, MemberFile& member) {
        if (hooks_.find_earlier) {
            std::unique_lock lock(mutex_);
            target.key = key_of(target);
            if (const WriteContents earlier = hooks_.find_earlier(target)) {
                member.write(target, earlier);
                return;
            }
        }
        try {
            compile_member(target, member, /*keeps_weights=*/false);
        } catch (const Error& error) {
            if (!is_weightless_ || !is_verdict(error)) {
                throw;
            }
            compile_member(target, member, /*keeps_weights=*/true);
            target.notes.push_back("it keeps its weights, since it did not compile without them: " + error.reason());
        }
        if (flags_.portable && member.reads_weights_of_a_body()) {
            compile_member(target, member, /*keeps_weights=*/true);
            target.notes.emplace_back(
                "it keeps its weights, since Intel's plugin would not find those that lie inside a loop or a branch.");
        } else if (member.is_weightless() && target.estimate_ms) {
            keep_weights_if_faster(target, member);
        }
    }

    /// Without the weights at hand, the compiler cannot fold what is done to them, and may have the NPU do that in each
    /// inference. Only a second compile, with the weights, shows what that costs.
    void keep_weights_if_faster(CompileTarget& target, MemberFile& member) {
        CompileTarget full = target;
        MemberFile full_member(target.output, fingerprint_);
        try {
            compile_member(full, full_member, /*keeps_weights=*/true);
        } catch (const Error& error) {
            if (!is_verdict(error)) {
                throw;
            }
            return;
        }
        if (full.estimate_ms && is_much_slower(*target.estimate_ms, *full.estimate_ms)) {
            full.notes.push_back(
                fmt::format("it keeps its weights, since the compiler estimates {:.3g} ms without them, and {:.3g} ms "
                            "with them.",
                            *target.estimate_ms, *full.estimate_ms));
            target = std::move(full);
            member = std::move(full_member);
        }
    }

    /// Tells apart the forms that one model file takes: by their ports and repairs, and by where their weights lie in
    /// the bundle. It reads all the weights.
    std::string key_text_of(std::size_t shape) const {
        const ov::Model& model = *shapes_[shape].model;
        const ModelSummary ports{.inputs = describe_ports(model.inputs()), .outputs = describe_ports(model.outputs())};
        return fmt::format("{} {} {}", fingerprint_of(model), wire::pack(ports),
                           join(select_in_xml(store_.xmls().at(shape), "//data/@offset"), " "));
    }

    std::uint64_t key_of(const CompileTarget& target) {
        return checksum(as_bytes(fmt::format("{} {} {} {}", target.platform, flags_.split,
                                             compiler_of(target).config.text(), shapes_[target.shape].key_text)));
    }

    ov::AnyMap properties(bool keeps_weights) const {
        ov::AnyMap properties;
        const auto set_if = [&](bool wanted, const char* key, const ov::Any& value) {
            if (wanted) {
                properties[key] = value;
            }
        };
        set_if(flags_.profile_layers, "PERF_COUNT", true);
        set_if(!flags_.log_level.empty(), "LOG_LEVEL", flags_.log_level);
        set_if(flags_.split, "OPENNPU_SPLIT", true);
        set_if(flags_.raw, "NPU_EXPORT_RAW_BLOB", true);
        const bool decides_weights = flags_.weightless || keeps_weights;
        set_if(decides_weights, "ENABLE_WEIGHTLESS", !keeps_weights);
        set_if(decides_weights && config_.mentions_cache(), "CACHE_MODE",
               keeps_weights ? "optimize_speed" : "optimize_size");
        return properties;
    }

    /// Those of `kCureOptions` that are not at their defaults.
    OptionTexts cure_options() const {
        OptionTexts options;
        if (!is_on("OPENNPU_REPAIR")) {
            options["OPENNPU_REPAIR"] = "NO";
        }
        if (flags_.split || is_on("OPENNPU_SPLIT")) {
            options["OPENNPU_SPLIT"] = "YES";
        }
        return options;
    }

    bool is_on(const std::string& key) const {
        return config_.find(key) != nullptr ? config_.turns_on(key)
                                            : compilers_.begin()->second.compiler.is_on_by_default(key);
    }

    std::vector<Repair> repair_for_laptops(ov::Model& model, const repair::RuleNames& suspected) const {
        const std::vector<std::string_view> measured = words(kMeasuredArchitectures);
        return repair::repair_for_all(model, {measured.begin(), measured.end()}, options_for_limits(config_), suspected)
            .repairs;
    }

    /// The rules that the members of a shape have needed for nodes that its model has had no repair of.
    repair::RuleNames rules_beyond(std::size_t shape) const {
        std::set<std::string> known;
        for (const Repair& repair : shapes_[shape].made) {
            known.insert(repair.node);
        }
        repair::RuleNames rules;
        for (const CompileTarget& target : targets_) {
            if (target.shape != shape || target.cures.is_split) {
                continue;
            }
            for (const Repair& repair : target.cures.repairs) {
                if (!known.contains(repair.node.substr(0, repair.node.rfind('/'))) && !known.contains(repair.node)) {
                    rules.insert(repair.cure);
                }
            }
        }
        return rules;
    }

    const CompileFlags& flags_;
    const ConfigFile& config_;
    std::vector<CompileTarget>& targets_;
    OutputFiles& files_;
    const CompileHooks& hooks_;
    const bool is_weightless_;
    /// For each target of a bundle, its member, unless it has failed.
    std::vector<std::optional<MemberFile>> members_;
    PortableStore store_;
    SharedBytes mapped_weights_;
    std::vector<ShapedModel> shapes_;
    /// That of the user's model, of which the portable one is a rearranged form.
    std::uint64_t fingerprint_ = 0;
    std::map<std::pair<std::string, std::string>, TargetCompiler> compilers_;
    /// Guards `files_`, the hooks and the models while targets are compiled side by side.
    std::mutex mutex_;
};

}  // namespace

std::shared_ptr<ov::Model> model_to_compile(const CompileFlags& flags, const std::string& shapes) {
    if (!shapes.empty() && flags.batch != 1) {
        throw Error("-shape and -override_model_batch_size conflict.", {}, "put the batch into -shape.");
    }
    const auto model = read_edited_model(flags.model, shapes, flags.edits).model;
    if (shapes.empty()) {
        for (const std::string& input : set_model_batch(*model, flags.batch)) {
            Log(LogLevel::Error)
                .notice(fmt::format("the dynamic batch of {} is set to 1. Use -shape for another.", quote(input)));
        }
    }
    return with_conversions(model, flags);
}

std::filesystem::path compile_targets(const CompileFlags& flags, const ConfigFile& config,
                                      std::vector<CompileTarget>& targets, OutputFiles& files,
                                      const CompileHooks& hooks) {
    return CompileRun(flags, config, targets, files, hooks).run();
}

}  // namespace opennpu::cli
