#include "emit/Runtime.h"

#include "detect/Attributes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

namespace facet {

/// The build compiles src/runtime, and generates this.
std::string_view bitcodeIn(std::string_view File);

namespace {

/// A part may call those after it.
constexpr const char *Parts[] = {"blocks",  "boxes", "convoy", "cpu",  "draft",
                                 "gang",    "libm",  "pages",  "race", "rows",
                                 "scratch", "team",  "trace"};

StringRef targetOf(const Module &M) {
  const Triple &Target = M.getTargetTriple();
  return Target.isX32()                    ? "x86_64-linux-gnux32"
         : Target.getArch() == Triple::x86 ? "i386-linux-gnu"
         : Target.isX86()                  ? "x86_64-linux-gnu"
                                           : "aarch64-linux-gnu";
}

/// The callers may be for different CPUs, and the runtime must run on them all.
/// Its destructors run even on a CPU that is too old for any of them.
void narrowTarget(Function &Fn, const Function &Caller) {
  Fn.removeFnAttr("target-cpu");
  auto FeaturesOf = [](const Function &Of) {
    return to_vector(
        split(Of.getFnAttribute("target-features").getValueAsString(), ','));
  };
  SmallVector<StringRef> Common = FeaturesOf(Fn), Theirs = FeaturesOf(Caller);
  erase_if(Common,
           [&](StringRef Feature) { return !is_contained(Theirs, Feature); });
  Fn.addFnAttr("target-features", join(Common, ","));
}

void link(Module &M, StringRef Part) {
  SmallVector<Function *> Callers;
  for (Function &Fn : M)
    if (Fn.isDeclaration() &&
        Fn.getName().starts_with(("facet." + Part + ".").str())) {
      for (User *Call : Fn.users())
        Callers.push_back(cast<CallInst>(Call)->getFunction());
    }
  if (Callers.empty())
    return;

  enableAssembly(M);
  std::string File = (Part + "." + targetOf(M) + ".bc").str();
  std::unique_ptr<Module> Code =
      cantFail(parseBitcodeFile({bitcodeIn(File), File}, M.getContext()));
  Code->setTargetTriple(M.getTargetTriple());
  Code->setDataLayout(M.getDataLayout());
  for (NamedMDNode &Note : make_early_inc_range(Code->named_metadata()))
    Note.eraseFromParent();
  for (Function &Fn : *Code) {
    if (Fn.isIntrinsic())
      continue;
    Fn.setAttributes(Fn.getAttributes().removeFnAttributes(M.getContext()));
    if (Fn.isDeclaration())
      continue;
    inheritAttributes(*Callers[0], Fn);
    Fn.addFnAttr("facet-done");
    for (Function *Caller : Callers)
      narrowTarget(Fn, *Caller);
  }
  // A static name of the program's that is in the way gets a suffix.
  if (Linker::linkModules(M, std::move(Code), Linker::LinkOnlyNeeded))
    return;
  for (Function &Fn : M)
    if (!Fn.isDeclaration() &&
        Fn.getName().starts_with(("facet." + Part + ".").str())) {
      Fn.setLinkage(GlobalValue::InternalLinkage);
      for (User *U : Fn.users())
        if (auto *Call = dyn_cast<CallInst>(U);
            Call && Call->getCalledFunction() == &Fn)
          Call->setCallingConv(Fn.getCallingConv());
    }
}

} // namespace

CallInst *callRuntime(IRBuilder<> &B, StringRef Name, Type *Result,
                      ArrayRef<Value *> Arguments) {
  auto Types = to_vector(map_range(Arguments, std::mem_fn(&Value::getType)));
  Module &M = *B.GetInsertBlock()->getModule();
  std::string Symbol = ("facet." + Name).str();
  // LLVM may have fitted a copy that is linked already to its callers.
  if (Function *Linked = M.getFunction(Symbol); Linked && !Linked->empty())
    Linked->setName(Symbol + ".earlier");
  CallInst *Call = B.CreateCall(
      M.getOrInsertFunction(Symbol, FunctionType::get(Result, Types, false)),
      Arguments);
  Call->setDoesNotThrow();
  return Call;
}

void enableAssembly(const Module &M) {
  if (M.getTargetTriple().isX86())
    LLVMInitializeX86AsmParser();
  else
    LLVMInitializeAArch64AsmParser();
}

void linkRuntime(Module &M) {
  for (StringRef Part : Parts)
    link(M, Part);
}

bool canStartThreads(const Module &M) {
  return none_of(ArrayRef({"pthread_create", "pthread_join", "getenv", "malloc",
                           "calloc", "free"}),
                 [&](StringRef Name) {
                   const GlobalValue *Own = M.getNamedValue(Name);
                   return Own && !Own->isDeclarationForLinker() &&
                          !Own->hasLocalLinkage();
                 });
}

} // namespace facet
